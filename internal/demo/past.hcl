# Record where the hosts stand
cluster "default" { tags = { SITE = "north" } }
host "kvm1" { tags = { RACK = "r1" } }
host "kvm2" { tags = { RACK = "r1" } }

# Back up the platform team's VMs
vm "web-1" { tags = { BACKUP = "weekly" } }
vm "web-2" { tags = { BACKUP = "weekly" } }
vm "db-1" { tags = { BACKUP = "nightly" } }

# Limit new users to four VMs
user_quotas "bob" {
  vm { vms = 4 }
}
