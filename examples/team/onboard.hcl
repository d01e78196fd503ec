# A new team: its group, its people, their quotas and their first VMs.
# It needs a template called debian-12, and the passwords in CAROL_PW and DAVE_PW.

group "biology" {
  admins = { add = ["carol"] }
  tags   = { COST_CENTRE = "4711" }
}

user "carol" {
  password      = env("CAROL_PW")
  primary_group = "biology"
  tags          = { SSH_PUBLIC_KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAINt4t+JYJl4vJQUWmSARCAcSVe+YiSox4x/fRxOD+hud carol@example.org" }
}

user "dave" {
  password      = env("DAVE_PW")
  primary_group = "biology"
}

group_quotas "biology" {
  vm {
    vms    = 10
    memory = "32GB"
  }
}

user_quotas "dave" {
  vm { vms = 2 }
}

vm "bio-portal" {
  template = "debian-12"
  owner    = "carol"
  memory   = "2GB"
  context  = { ROLE = "portal" }
}

vm "bio-notebook" {
  template = "debian-12"
  owner    = "dave"
  pending  = true # on hold until a desired_state releases it
}
