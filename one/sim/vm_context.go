package sim

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var ethKey = regexp.MustCompile(`^ETH\d+_\w+$`)

// layContext applies a sent CONTEXT, and reports whether oned would see a change. Only values that
// differ from the stored ones are expanded.
func (s *Server) layContext(v *vm, sent vector, merge bool) (changed bool, err error) {
	stored := v.template.vector("CONTEXT")
	if sent == nil {
		return false, nil
	}
	if stored == nil {
		return false, errors.New("Virtual machine does not have context, cannot add a new one.")
	}
	fresh := vector{}
	verbatim := vector{}
	lastKey := ""
	for _, key := range slices.Sorted(maps.Keys(sent)) {
		lastKey = key
		old, exists := stored[key]
		switch {
		// What is sent is trimmed, so a stored value with a last blank is never equal.
		case exists && old == strings.TrimSpace(sent[key]):
			verbatim[key] = old
			continue
		case !ethKey.MatchString(key):
			fresh[key] = sent[key]
		case strings.EqualFold(s.config.text("CONTEXT_ALLOW_ETH_UPDATES"), "yes"):
			verbatim[key] = sent[key]
		default:
			return false, fmt.Errorf("Unable to update %s, update NIC to update network context", key)
		}
		changed = true
	}
	if merge {
		maps.Copy(verbatim, unsent(stored, sent))
	} else {
		// A removal is noticed only if the key sorts before the last one sent.
		for key := range unsent(stored, sent) {
			changed = changed || key < lastKey
		}
		if network, ok := sent["NETWORK"]; ok {
			fresh["NETWORK"] = network
		}
	}
	fresh["TARGET"] = stored["TARGET"]
	fresh["DISK_ID"] = stored["DISK_ID"]
	if err := s.generateContext(v, fresh); err != nil {
		return false, err
	}
	maps.Copy(fresh, verbatim)
	v.template.setVector("CONTEXT", fresh)
	return changed, nil
}

// unsent gives the stored keys that were not sent.
func unsent(stored, sent vector) vector {
	rest := maps.Clone(stored)
	maps.DeleteFunc(rest, func(key, _ string) bool {
		_, isSent := sent[key]
		return isSent
	})
	return rest
}

const marshalSeparator = "@^_^@"

// generateContext expands variables and adds the network and OneGate keys. Like oned it works on
// all keys joined into one string, so an error echoes them all and a value can forge a key.
func (s *Server) generateContext(v *vm, context vector) error {
	files, err := s.contextFiles(v, context["FILES_DS"])
	if err != nil {
		return err
	}
	delete(context, "FILES_DS")
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(context)) {
		pairs = append(pairs, key+"="+context[key])
	}
	joined := strings.Join(pairs, marshalSeparator)
	expanded, ok := s.expand(v, joined)
	if !ok {
		return fmt.Errorf("Error parsing: %s. syntax error, unexpected EOA, expecting $end or VARIABLE or RSTRING",
			joined)
	}
	clear(context)
	for pair := range strings.SplitSeq(expanded, marshalSeparator) {
		if key, text, found := strings.Cut(pair, "="); found && key != "" {
			context[key] = text
		}
	}
	if files != "" {
		context["FILES_DS"] = files
	}
	if context.isYes("NETWORK") {
		s.addNetworkContext(v, context)
	}
	if context.isYes("TOKEN") {
		if s.config.text("ONEGATE_ENDPOINT") == "" {
			return errors.New("TOKEN set, but onegate endpoint was not defined in oned.conf.")
		}
		context["ONEGATE_ENDPOINT"] = s.config.text("ONEGATE_ENDPOINT")
		context["VMID"] = strconv.Itoa(v.id)
	}
	return nil
}

func (s *Server) addNetworkContext(v *vm, context vector) {
	for _, nic := range v.template.vectors("NIC") {
		at := slices.IndexFunc(v.leases, func(held lease) bool { return held.nic == nic["NIC_ID"] })
		for key := range strings.FieldsSeq("IP MAC MASK GATEWAY DNS SEARCH_DOMAIN MTU METRIC METHOD IP6") {
			context["ETH"+nic["NIC_ID"]+"_"+key] = cmp.Or(nic[key], v.leases[at].value(key))
		}
	}
}

var (
	plainRun = regexp.MustCompile(`^(?s:[^$\\]|\\.)+`)
	// variable takes a name, perhaps [KEY] or [KEY, ATTR=VALUE], and the character that ends it.
	variable = regexp.MustCompile(
		`^\$(\w+)(?:\[[ \t]*(\w+)(?:[ \t]*,[ \t]*(\w+)[ \t]*=[ \t]*(?:"([^"]*)"|([[:alnum:]]+)))?[ \t]*\])?\n*`)
	badEnd = regexp.MustCompile(`^(?:[ \t]*[,=\]]|[\w\[])`)
)

func (s *Server) expand(v *vm, rest string) (string, bool) {
	var out strings.Builder
	for rest != "" && rest != `\` {
		if run := plainRun.FindString(rest); run != "" {
			out.WriteString(run)
			rest = rest[len(run):]
			continue
		}
		match := variable.FindStringSubmatch(rest)
		if match == nil || badEnd.MatchString(rest[len(match[0]):]) {
			return "", false
		}
		out.WriteString(s.variable(v, strings.ToUpper(match[1]), strings.ToUpper(match[2]), strings.ToUpper(match[3]),
			match[4]+match[5]))
		rest = rest[len(match[0]):]
		if strings.HasPrefix(rest, `\`) {
			out.WriteByte('\\')
			rest = rest[1:]
		}
	}
	return out.String(), true
}

// variable gives nothing for a name that it does not know.
func (s *Server) variable(v *vm, name, key, selector, selected string) string {
	if key == "" {
		userName, groupName := s.ownerNames(v.ownership)
		builtIn := vector{
			"NAME":  v.name,
			"UID":   strconv.Itoa(v.uid),
			"GID":   strconv.Itoa(v.gid),
			"UNAME": userName,
			"GNAME": groupName,
		}
		return cmp.Or(builtIn[name], v.template.text(name), v.userTemplate.text(name))
	}
	switch name {
	case "USER":
		if owner, ok := s.users.items[v.uid]; ok {
			return owner.template.text(key)
		}
	case "NETWORK":
		for _, held := range v.leases {
			if selector != "" && held.nicOf(v)[selector] == selected {
				return held.value(key)
			}
		}
	case "IMAGE":
		source, ok := s.images.named(v.template.vectorWith("DISK", selector, selected)["IMAGE"])
		if ok && selector != "" {
			return source.template.text(key)
		}
	default:
		return v.template.vectorWith(name, selector, selected)[key]
	}
	return ""
}
