# Set frozen to true for a freeze. The server reads its policies anew for each plan, and when a run starts.

locals {
  frozen = false
}

policy "freeze" {
  when = local.frozen && !contains(plan.groups, "oneadmin")
  deny = "The cloud is frozen. Only admins make changes."
}
