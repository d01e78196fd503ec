# Takes onboard.hcl away again. It needs --allow-delete.
# VMs are deleted only by id. These are the ids on an empty cloud; the run of onboard.hcl names yours.

vms "biology" {
  match  = { id = [0, 1], group = "biology" }
  delete = true
}

user "carol" { delete = true }

user "dave" { delete = true }

group "biology" { delete = true }
