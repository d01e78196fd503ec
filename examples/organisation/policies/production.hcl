policy "production" {
  kind      = "vm"
  when      = try(before.tags.ENV, "") == "prod" && (change.interrupts || change.loses_data || try(after.tags.ENV, "") != "prod")
  approvals = 2
  approvers = "sre"
  during    = { days = ["tue", "wed"], from = "22:00", until = "05:00", time_zone = "Europe/Madrid" }
}
