# With onboard.hcl: the same limit in both zones. It needs --zone-endpoint south=URL.

group_quotas "biology" {
  zones = ["OpenNebula", "south"]
  vm { running_vms = 5 }
}
