vms "web" {
  match  = { name = "web-*", tags = { TEAM = "platform" } }
  memory = "3GB"

  allow_stopping_for_update = true

  rollout {
    canary       = 1
    batch        = 5
    pause        = "1s"
    max_failures = 2
  }
}
