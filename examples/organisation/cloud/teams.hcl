# Each team is one module block. The cloud needs a template called debian-12.

module "physics" {
  source = "../modules/team"
  name   = "physics"
  subnet = "10.20.1.0/24"
  vms    = { portal = "2GB" }
}

module "chemistry" {
  source = "../modules/team"
  name   = "chemistry"
  subnet = "10.20.2.0/24"
  vms    = { notebook = "4GB" }
}

output "addresses" {
  value = merge(module.physics.addresses, module.chemistry.addresses)
}
