# Record where the hosts stand
cluster "default" { tags = { SITE = "north" } }
host "kvm1" { tags = { RACK = "r1" } }
host "kvm2" { tags = { RACK = "r1" } }

# Back up the platform team's VMs
vm "web-1" { tags = { BACKUP = "weekly" } }
vm "web-2" { tags = { BACKUP = "weekly" } }
vm "db-1" { tags = { BACKUP = "nightly" } }

# Keep a way back for the lab, and stop it on Fridays
vm "lab-3" {
  snapshot "clean" {}
  schedule {
    action = "poweroff"
    days   = ["fri"]
    at     = "19:00"
  }
}

# Limit new users to four VMs
user_quotas "bob" {
  vm { vms = 4 }
}
