locals {
  required_tags = ["TEAM", "ENV"]
}

policy "required-tags" {
  kind = "vm"
  when = after != null && !alltrue([for tag in local.required_tags : try(after.tags[tag], "") != ""])
  deny = "A VM needs the tags ${join(" and ", local.required_tags)}."
}
