package model

import (
	"net/netip"
	"regexp"
	"slices"

	"oneplan/core"
)

// ImageType is what an image is for, in the server's words.
type ImageType string

// The types, in the order of the server's numbers.
const (
	ImageOS         ImageType = "OS"
	ImageCDROM      ImageType = "CDROM"
	ImageDatablock  ImageType = "DATABLOCK"
	ImageKernel     ImageType = "KERNEL"
	ImageRamdisk    ImageType = "RAMDISK"
	ImageContext    ImageType = "CONTEXT"
	ImageBackup     ImageType = "BACKUP"
	ImageFilesystem ImageType = "FILESYSTEM"
)

// ImageState is how an image stands, in the server's words.
type ImageState string

// ImageReady is the state of an image that no VM has and any may take.
const ImageReady ImageState = "READY"

// Image is a disk or a file that VMs are made from.
type Image struct {
	core.Named
	Owner core.Named
	Group core.ID
	// GroupUses and OthersUse say who has the USE permission beside its owner.
	GroupUses, OthersUse bool
	Lock                 LockLevel

	Type                  ImageType
	State                 ImageState
	Size                  core.MB
	Persistent, Shareable bool
	// VMs counts those that have it.
	VMs       int
	Datastore core.ID
	// Source is its place in the datastore.
	Source string
}

// ContextFile is one file of a VM's FILES_DS, as the server stores it.
type ContextFile struct{ Source, Name string }

// KeyFiles is the context key that puts images on the context disk.
const KeyFiles core.Key = "FILES_DS"

var contextFile = regexp.MustCompile(`(\S*):'([^']*)'`)

// ContextFilesIn reads a stored FILES_DS.
func ContextFilesIn(text string) (files []ContextFile) {
	for _, match := range contextFile.FindAllStringSubmatch(text, -1) {
		files = append(files, ContextFile{Source: match[1], Name: match[2]})
	}
	return files
}

// Among gives the image that the file was made from, or nil.
func (f ContextFile) Among(images []*Image) *Image {
	at := slices.IndexFunc(images, func(image *Image) bool { return image.Source == f.Source && image.Name == f.Name })
	if at < 0 {
		return nil
	}
	return images[at]
}

// Network is a virtual network.
type Network struct {
	core.Named
	Owner    core.Named
	Lock     LockLevel
	Clusters []core.ID
	// SecurityGroups are those that each of its NICs gets.
	SecurityGroups []core.ID
	// Size counts all its addresses, and Leased those that are in use or on hold.
	Size, Leased float64
	// Ranges are its IPv4 ranges.
	Ranges []AddressRange
	// Taken lists the leased addresses that the caller may see. Only a network that was read by itself has them.
	Taken []string
}

// AddressRange is a run of addresses.
type AddressRange struct{ First, Last netip.Addr }

// HasAddress reports whether an IPv4 address is in one of the network's ranges.
func (n *Network) HasAddress(text string) bool {
	address, err := netip.ParseAddr(text)
	return err == nil && slices.ContainsFunc(n.Ranges, func(r AddressRange) bool {
		return r.First.Compare(address) <= 0 && address.Compare(r.Last) <= 0
	})
}

// Datastore holds images, or the disks of running VMs.
type Datastore struct {
	core.Named
	Clusters []core.ID
	// IsLocal says that each host has a copy of its own, with room of its own.
	IsLocal      bool
	HoldsBackups bool
	// CloneTarget and LinkTarget say where a VM's copy of an image is kept, and where a persistent one is.
	CloneTarget, LinkTarget string
}
