# plan.interrupted also counts the VMs that other live runs have yet to finish with.

policy "interruptions" {
  when = plan.interrupted > 10
  deny = "At most 10 VMs may be interrupted at once, and this makes it ${plan.interrupted}."
}
