# Each VM keeps its other keys. The old one goes by its fingerprint, as ssh-keygen -l prints it.
vms "everything" {
  match    = { name = "*", state = ["running", "poweroff"] }
  ssh_keys = { add = [file("new.pub")], remove = ["SHA256:tF6IqSvO89wJuk0ne+2zodjimKOpHAzszQx22Gfr4Lw"] }
}

rollout {
  canary = 1
  batch  = 50
}
