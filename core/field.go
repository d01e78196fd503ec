package core

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"oneplan/core/value"
)

// Section is a group of fields within an object, spelled as in spec files.
type Section string

// The sections whose keys hold any text, and so can hold secrets, whichever kind has them.
const (
	SectionTags     Section = "tags"
	SectionContext  Section = "context"
	SectionOS       Section = "os"
	SectionFeatures Section = "features"
	SectionCPUModel Section = "cpu_model"
	SectionGraphics Section = "graphics"
	SectionVideo    Section = "video"
	SectionInput    Section = "input"
	SectionRaw      Section = "raw"
	// SectionExtra holds the single values of a machine that have no attribute, and are no tags.
	SectionExtra Section = "extra"
	// SectionOther holds all that has no section or attribute of its own; see SectionKey.
	SectionOther Section = "template_section"
)

// TextSections lists the sections above.
var TextSections = []Section{
	SectionTags, SectionContext,
	SectionOS, SectionFeatures, SectionCPUModel, SectionGraphics, SectionVideo, SectionInput, SectionRaw,
	SectionExtra, SectionOther,
}

// ServerName is the section's name in a template.
func (s Section) ServerName() string {
	if at := slices.Index(TextSections, s); at >= 0 {
		return textSectionNames[at]
	}
	return strings.ToUpper(string(s))
}

// textSectionNames are made once: they are needed for every text of every object.
var textSectionNames = func() (names []string) {
	for _, section := range TextSections {
		names = append(names, strings.ToUpper(string(section)))
	}
	return names
}()

// The keys that stand in no section, and mean the same for every kind that has them.
const (
	KeyID    Key = "id"
	KeyName  Key = "name"
	KeyOwner Key = "owner"
	KeyState Key = "state"
	KeyLock  Key = "lock"
	// KeyLocked is KeyLock for the levels that refuse changes.
	KeyLocked   Key = "locked"
	KeyPassword Key = "password"
	KeyDelete   Key = "delete"
	// KeyMaintain asks for the maintenance of a host.
	KeyMaintain Key = "maintain"
	// KeyChangePassword is the consent to replace a password.
	KeyChangePassword Key = "change_password"
)

// Field addresses one value of an object.
type Field struct {
	Section Section `json:"section,omitempty"`
	// Of picks an entry of the section: a part such as a disk, a member of a set, or what a quota entry limits.
	Of  []Ref `json:"of,omitempty"`
	Key Key   `json:"key,omitempty"`
}

// Is reports whether f is the field of that key outside any section.
func (f Field) Is(key Key) bool { return f.Section == "" && f.Key == key }

// With gives the field of that key within a part.
func (f Field) With(key Key) Field {
	f.Key = key
	return f
}

// Member gives the field that says whether an object is in the set f.
func (f Field) Member(member Ref) Field {
	f.Of = append(slices.Clip(f.Of), member)
	return f
}

// Part gives the field that stands for the part which f is in, such as a NIC.
// Its value is Member while the part is there.
// For a field that is in no part, it has no Of.
func (f Field) Part() Field {
	count := 0
	for count < len(f.Of) && f.Of[count].Kind.IsPart() {
		count++
	}
	return Field{Section: f.Section, Of: f.Of[:count]}
}

// IsPart reports whether f stands for a whole part.
func (f Field) IsPart() bool { return f.Key == "" && len(f.Of) > 0 && len(f.Part().Of) == len(f.Of) }

// IsIn reports whether f is one of the parts, or a field of one.
func (f Field) IsIn(parts ...Field) bool {
	return slices.ContainsFunc(parts, func(part Field) bool { return f.Part().Address() == part.Address() })
}

// HoldsText reports whether the field takes any text, and so can hold a secret.
func (f Field) HoldsText() bool {
	isCheck := f.Section == SectionWaitFor && (f.Key == ExecCheck.Key || f.Key == HTTPCheck.Key)
	return f.Is(KeyPassword) || isCheck || slices.Contains(TextSections, f.Section)
}

// IsEncoded reports whether the field's value is a text in base64, as its key says.
func (f Field) IsEncoded() bool { return strings.HasSuffix(string(f.Key), "_BASE64") }

// IDs lists the ids in Of.
func (f Field) IDs() []ID {
	ids := make([]ID, len(f.Of))
	for i, ref := range f.Of {
		ids[i] = ref.ID
	}
	return ids
}

// Address is a field in a form that can be compared. It goes by ids, so two entries of one name differ.
type Address struct {
	Section Section
	of      string
	Key     Key
}

// Address gives the field's.
func (f Field) Address() Address {
	if len(f.Of) == 0 {
		return Address{Section: f.Section, Key: f.Key}
	}
	var of strings.Builder
	for _, ref := range f.Of {
		if ref.ID == NoID {
			of.WriteString(strconv.Quote(ref.Name))
		} else {
			of.WriteString(ref.ID.String() + ",")
		}
	}
	return Address{f.Section, of.String(), f.Key}
}

// String gives the field's name for people, as in "memory", "context.ROLE" or "disk[0].size".
func (f Field) String() string {
	if part := f.Part(); len(part.Of) > 0 && len(part.Of) < len(f.Of) {
		return part.String() + "." + Field{Section: Section(f.Key), Of: f.Of[len(part.Of):]}.String()
	}
	if len(f.Part().Of) > 1 {
		inner := Field{Section: Section(f.Of[1].Kind), Of: f.Of[1:], Key: f.Key}
		return Field{Section: Section(f.Of[0].Kind), Of: f.Of[:1]}.String() + "." + inner.String()
	}
	name := string(f.Section)
	if len(f.Of) > 0 {
		names := make([]string, len(f.Of))
		for i, ref := range f.Of {
			names[i] = cmp.Or(ref.Name, ref.ID.String())
		}
		name += "[" + strings.Join(names, ",") + "]"
	}
	if name != "" && f.Key != "" {
		name += "."
	}
	return name + string(f.Key)
}

// SectionWaitFor is the block in which a spec gives the checks.
const SectionWaitFor Section = "wait_for"

// The fields of the checks that can hold a secret.
var (
	HTTPCheck = Field{Section: SectionWaitFor, Key: "http"}
	ExecCheck = Field{Section: SectionWaitFor, Key: "exec"}
)

// Key names a field within its section.
type Key = value.Key
