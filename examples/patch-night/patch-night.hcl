# The guests install their updates when they boot. A new text here restarts each of them once.
vms "web" {
  match   = { name = "web-*", state = "running" }
  restart = "2027-01"

  snapshot "before-2027-01" {}

  wait_for {
    http    = { port = 8080, path = "/health" }
    timeout = "5m"
  }

  rollout {
    canary     = 1
    batch      = 2
    on_failure = "undo"
    revert_to  = "before-2027-01"
  }
}
