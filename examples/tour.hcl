# More of what a spec can say. Try it with: onetui apply --demo examples/tour.hcl

# Created, because it is missing; the hosts below join it.
cluster "blue" {
  tags       = { SITE = "south" }
  datastores = { add = ["system", "default"] }
  networks   = { add = ["lan"] }
}

host "kvm5" {
  type            = "kvm"
  cluster         = "blue"
  reserved_memory = "2GB"
}

host "kvm3" { status = "disabled" }

group_quotas "physics" {
  vm {
    cpu            = 12
    running_memory = "unlimited"
  }
  datastore {
    name = "default"
    size = "200GB"
  }
}

# This VM declares hot resize, so nothing interrupts it.
vm "web-2" {
  vcpu   = 4
  memory = "4GB"
  disk {
    id   = 0
    size = "20GB"
  }
  context = {
    SET_HOSTNAME        = "$NAME.example.org"
    PASSWORD            = null
    START_SCRIPT_BASE64 = base64encode("#!/bin/sh\nsystemctl restart nginx\n")
  }
}

vm "build" {
  desired_state = "poweroff"
  shutdown      = "graceful-then-hard"
}

# Hardware is written while it is still off.
vm "staging" {
  desired_state = "running"
  features      = { guest_agent = true }
}
