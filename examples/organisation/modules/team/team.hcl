# A team: its group and quota, its network with a firewall, and its VMs.

variable "name" { type = string }

variable "subnet" {
  type        = string
  description = "A /24 network"
}

variable "vms" {
  type        = map(string)
  description = "The memory of each VM, by its name"
  default     = {}
}

variable "ssh_from" {
  type    = string
  default = "10.0.0.0/8"
}

group "team" { name = var.name }

group_quotas "team" {
  name = group.team.name
  vm { vms = 10 }
}

security_group "firewall" {
  name  = "${var.name}-firewall"
  group = group.team.name
  rule {
    protocol  = "tcp"
    rule_type = "inbound"
    range     = "22"
    cidr      = var.ssh_from
  }
  rule {
    protocol  = "all"
    rule_type = "outbound"
  }
}

network "lan" {
  name            = "${var.name}-lan"
  type            = "fw"
  group           = group.team.name
  gateway         = cidrhost(var.subnet, 1)
  security_groups = { only = [security_group.firewall.id] }
  address_range {
    ip4  = cidrhost(var.subnet, 10)
    size = 200
  }
}

vm "machines" {
  for_each = var.vms
  name     = "${var.name}-${each.key}"
  template = "debian-12"
  group    = group.team.name
  memory   = each.value
  tags     = { TEAM = var.name, ENV = "test" }
  context  = { MOTD = templatefile("${path.module}/motd.txt", { team = var.name, gateway = network.lan.gateway }) }
  nic { network = network.lan.id }
}

output "addresses" {
  value = { for machine in vm.machines : machine.name => machine.ip }
}
