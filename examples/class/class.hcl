# A whole class from one CSV file: a group, a network with its rules, an image and a template, and for each student
# a user, a quota and a VM.
#
#   onetui apply examples/class --name phys101 --secrets-out passwords.csv
#   onetui destroy phys101 --allow-delete

variable "course" {
  description = "The start of every name"
  default     = "phys101"
}

variable "cluster" {
  description = "Where the VMs run"
  default     = "default"
}

variable "datastore" {
  description = "Where the image is kept"
  default     = "default"
}

variable "subnet" {
  description = "The addresses of the class"
  default     = "198.51.100.0/24"
}

locals {
  rows = csvdecode(file("students.csv"))
  # regex() refuses a login that is empty or has a character which does not belong in a name.
  students = { for row in local.rows : regex("^[[:alnum:]][\\w.-]*$", row.login) => row }
}

group "class" {
  name = var.course
}

user "students" {
  for_each      = local.students
  name          = "${var.course}-${each.key}"
  password      = generated()
  primary_group = var.course
  tags          = { EMAIL = each.value.email }
}

user_quotas "students" {
  for_each = local.students
  name     = "${var.course}-${each.key}"
  vm {
    vms    = 2
    memory = "2GB"
  }
}

security_group "class" {
  name        = var.course
  group       = var.course
  permissions = "640"

  dynamic "rule" {
    for_each = ["22", "80,443"]
    content {
      protocol  = "tcp"
      rule_type = "inbound"
      range     = rule.value
    }
  }
  rule {
    protocol  = "all"
    rule_type = "outbound"
  }
}

network "class" {
  name            = var.course
  type            = "fw"
  gateway         = cidrhost(var.subnet, 1)
  network_mask    = cidrnetmask(var.subnet)
  clusters        = { only = [var.cluster] }
  security_groups = { only = [var.course] }
  group           = var.course
  permissions     = "640"

  address_range {
    ip4  = cidrhost(var.subnet, 10)
    size = length(local.students) + 10
  }
}

# This one is empty. For a real class, give the path or the URL of a system's image in place of type and size.
image "class" {
  name        = var.course
  datastore   = var.datastore
  type        = "datablock"
  size        = "128MB"
  group       = var.course
  permissions = "640"
}

template "class" {
  name        = var.course
  cpu         = 0.1
  memory      = "128MB"
  context     = { NETWORK = "YES", SSH_PUBLIC_KEY = "$USER[SSH_PUBLIC_KEY]" }
  group       = var.course
  permissions = "640"

  disk { image = var.course }
  nic { network = var.course }
}

vm "desks" {
  for_each = local.students
  name     = "${var.course}-${each.key}"
  owner    = "${var.course}-${each.key}"
  template = var.course
}

output "addresses" {
  value = { for login, desk in vm.desks : login => desk.ip }
}
