package model

import (
	"regexp"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/value"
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

// IsFile reports whether such an image belongs in a datastore for files.
func (t ImageType) IsFile() bool { return t == ImageKernel || t == ImageRamdisk || t == ImageContext }

// ImageState is how an image stands, in the server's words.
type ImageState string

// The states that rules look at. ImageReady is that of an image that no VM has and any may take.
const (
	ImageReady    ImageState = "READY"
	ImageDisabled ImageState = "DISABLED"
	ImageError    ImageState = "ERROR"
)

// IsReady reports whether an image is whole and enabled. It stays so while VMs use it, or while it is copied.
func (s ImageState) IsReady() bool {
	return s == ImageReady || s == "USED" || s == "USED_PERS" || s == "CLONE"
}

// The fields of an image, beside KeySize and KeyEnabled.
const (
	KeyDatastore  core.Key = "datastore"
	KeyType       core.Key = "type"
	KeyPath       core.Key = "path"
	KeyCloneFrom  core.Key = "clone_from_image"
	KeyFormat     core.Key = "format"
	KeyFileSystem core.Key = "fs"
	KeyPersistent core.Key = "persistent"
	KeyDevPrefix  core.Key = "dev_prefix"
	// The VM and the disk that an image is saved from, and the image which that disk was made from.
	KeySavedVM    core.Key = "saved_vm_id"
	KeySavedDisk  core.Key = "saved_disk_id"
	KeySavedImage core.Key = "saved_image_id"
)

// The fields of a VM that ask for a disk to be saved as an image.
const (
	KeySaveDisk core.Key = "save_disk"
	KeySaveAs   core.Key = "save_as"
)

// Image is a disk or a file that VMs are made from.
type Image struct {
	Resource
	Type                  ImageType
	State                 ImageState
	Size                  value.MB
	Persistent, Shareable bool
	// HasSnapshots is so for a persistent image of which a VM has taken snapshots.
	HasSnapshots bool
	// VMs are those that have it.
	VMs       []core.ID
	Datastore core.Named
	// Source is its place in the datastore, and Path where it came from.
	Source, Path, Format string
	// FileSystem is the one that an empty image was made with.
	FileSystem string
}

// Value implements core.Object.
func (i *Image) Value(f core.Field) value.Value {
	switch {
	case f.Is(KeyDatastore):
		return value.Optional(i.Datastore.Name)
	case f.Is(KeyType):
		return value.Optional(strings.ToLower(string(i.Type)))
	case f.Is(KeySize):
		return i.Size.Value()
	case f.Is(KeyPersistent):
		return value.Bool(i.Persistent)
	case f.Is(KeyEnabled):
		return value.Bool(i.State != ImageDisabled)
	case f.Is(KeyPath):
		return value.Optional(i.Path)
	case f.Is(KeyFormat):
		return value.Optional(i.Format)
	case f.Is(KeyFileSystem):
		return value.Optional(i.FileSystem)
	case f.Is(KeyCloneFrom):
		// The server forgets that once the copy is made.
		return value.Sealed()
	case f.Is(KeyDevPrefix), f.Is(KeySavedVM), f.Is(KeySavedDisk), f.Is(KeySavedImage):
		return value.Optional(i.Tags[f.Key.ServerName()])
	}
	return i.Resource.Value(f)
}

// Status implements core.Object.
func (i *Image) Status() core.Status {
	status := core.Status{State: string(i.State), Error: i.Tags["ERROR"]}
	switch {
	case i.State == ImageError:
		status.Phase = core.Broken
	case i.State == "INIT", i.State == "CLONE", i.State == "DELETE", strings.HasPrefix(status.State, "LOCKED"):
		status.Phase = core.Busy
	}
	return status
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

// IsFile reports whether VMs have the image in their context or boot from it, and not as a disk.
func (i *Image) IsFile() bool {
	return i.Type == ImageContext || i.Type == ImageKernel || i.Type == ImageRamdisk
}

// backupName is what the server calls a backup: the VM's id, and the time.
var backupName = regexp.MustCompile(`^(\d+) \d+-\w+ \d+\.\d+\.\d+$`)

// vmOfBackup gives the VM whose backup an image is, by the image's name.
func vmOfBackup(image core.Ref) (core.Read, bool) {
	match := backupName.FindStringSubmatch(image.Name)
	if image.Kind != KindImage || match == nil {
		return core.Read{}, false
	}
	return core.Read{Kind: KindVM, ID: core.ID(core.ParseNumber(match[1]))}, true
}
