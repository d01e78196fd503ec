vm "db-1" {
  memory  = "6GB"
  context = { ROLE = "database" }

  allow_stopping_for_update = true
}

vm "web-2" { memory = "4GB" }
vm "build" { desired_state = "poweroff" }
