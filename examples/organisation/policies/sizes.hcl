# Sizes are in MB. A VM that is larger already can still be changed in other ways.

policy "memory" {
  kind = "vm"
  when = after != null && after.memory > 32 * 1024 && after.memory != try(before.memory, 0)
  deny = "A VM may have at most 32 GB of memory."
}

policy "large-disks" {
  kind = "vm"
  when = after != null && anytrue([for disk in after.disk : coalesce(disk.size, 0) > 500 * 1024])
  warn = "It has a disk of more than 500 GB."
}
