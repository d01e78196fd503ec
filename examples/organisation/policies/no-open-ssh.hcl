policy "no-open-ssh" {
  kind = "security_group"
  when = after != null && open_to_all(after, 22)
  deny = "SSH must be limited to a network."
}
