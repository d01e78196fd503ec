# What the platform team's VMs should be like. In the demo, two of them are not.
vm "web-1" {
  desired_state = "running"
  tags          = { TEAM = "platform" }
}

vm "db-1" {
  desired_state = "running"
  tags          = { TEAM = "platform", BACKUP = "hourly" }
}

vm "staging" {
  desired_state = "running"
}
