host "kvm1" { drain = true }
