package vm

import (
	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
)

// The fields of commands, beside those in package model.
const (
	keyRestartNow core.Key = "restart_now"
	keyRevertDisk core.Key = "revert_disk"
)

var commandFields = []kind.Field{
	{Name: string(keyRestartNow), Type: kind.Boolean, Command: true, Doc: "Powers the guest off and starts it."},
	{
		Name:    string(model.KeyRevert),
		Type:    kind.Word,
		Write:   kind.Ops(model.OpRevert),
		Command: true,
		Doc:     "The snapshot to go back to.",
	},
	{Name: string(keyRevertDisk), Type: kind.ObjectID, Command: true, Doc: "The disk that the snapshot is of."},
	{
		Name:    string(model.KeyRecover),
		Type:    kind.OneOf(listWays, byRetry, bySuccess, byFailure, byRecreate, byDelete),
		Write:   kind.Ops(model.OpRecover, model.OpRecreate),
		Command: true,
		Doc:     "The way out of a failure.",
	},
	{
		Name:    string(model.KeyBackup),
		Type:    kind.NameOrIDOf(model.KindDatastore),
		Write:   kind.Ops(model.OpBackUp),
		Command: true,
		Doc:     "The datastore for a backup.",
	},
	// The table of images plans these.
	{Name: string(model.KeySaveDisk), Type: kind.ObjectID, Command: true, Doc: "The disk to save as an image."},
	{Name: string(model.KeySaveAs), Type: kind.Word, Command: true, Doc: "That image's name."},
}

var commands = []kind.Command{
	{Name: "restart", Doc: "Power VMs off and start them again", Key: keyRestartNow},
	{
		Name: "revert",
		Doc:  "Take VMs back to a snapshot; all since then is lost",
		Flags: []kind.Flag{
			{Name: "snapshot", Doc: "the snapshot's name, or # and its id", Key: model.KeyRevert, Required: true},
			{Name: "disk", Doc: "the id of the disk that it is of, where several have that name", Key: keyRevertDisk},
		},
	},
	{
		Name: "recover",
		Doc:  "Get VMs out of a failure, or show the ways that there are",
		Flags: []kind.Flag{
			{
				Name:    "how",
				Doc:     "retry, success, failure, recreate or delete; list shows those that suit each VM",
				Default: string(listWays),
				Key:     model.KeyRecover,
			},
		},
	},
	{
		Name: "save-disk",
		Doc:  "Save a disk of VMs as a new image",
		Flags: []kind.Flag{
			{Name: "disk", Doc: "the disk's id", Default: "0", Key: model.KeySaveDisk},
			{Name: "image", Doc: "the image's name; by default the VM's name and the disk's id", Key: model.KeySaveAs},
		},
	},
	{
		Name: "backup",
		Doc:  "Back VMs up",
		Flags: []kind.Flag{
			{Name: "datastore", Doc: "the backup datastore's name or id", Key: model.KeyBackup, Required: true},
		},
	},
}
