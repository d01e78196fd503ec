vm "web-1" {
  memory  = "4GB"
  context = { ROLE = "api" }

  allow_stopping_for_update = true
}

user_quotas "alice" {
  vm { running_vms = 2 }
}
