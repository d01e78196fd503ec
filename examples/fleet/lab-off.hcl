# Friday:  onetui apply --name lab-off lab-off.hcl
# Monday:  onetui undo lab-off
vms "lab" {
  match         = { name = "lab-*", group = "physics" }
  except        = { name = "lab-1" }
  desired_state = "poweroff"
}

# What the others depend on goes last, and on Monday first.
vms "lab-server" {
  match         = { name = "lab-1" }
  after         = ["lab"]
  desired_state = "poweroff"
}
