package one

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

var oldestRelease = core.Version{6, 10, 0}

// Site tells who the caller is and how the server is set up. It is read once.
func (c *Client) Site(ctx context.Context) (core.Site, error) {
	c.siteMu.Lock()
	defer c.siteMu.Unlock()
	if c.site != nil {
		return *c.site, nil
	}
	version, err := c.version(ctx)
	if err != nil {
		return core.Site{}, err
	}
	var defaultUmask string
	site, err := object(ctx, c, func(config *node) core.Site {
		defaultUmask = config.text("DEFAULT_UMASK")
		return decodeConfig(config)
	}, "one.system.config")
	if err != nil {
		return site, err
	}
	site.Caller, err = object(ctx, c, func(user *node) core.Caller {
		caller := c.decodeCaller(user)
		caller.NewPermissions = newPermissions(caller, cmp.Or(user.text("TEMPLATE", "UMASK"), defaultUmask))
		return caller
	}, "one.user.info", -1)
	if err != nil {
		return site, err
	}
	if site.Caller.GroupNames, err = c.namesOfGroups(ctx, site.Caller); err != nil {
		return site, err
	}
	var master string
	site.Zones, master, err = c.listZones(ctx, site.Zone)
	if err != nil {
		return site, err
	}
	site.Cloud = cmp.Or(c.settings.Cloud, c.shown)
	site.Endpoint = c.shown
	site.Version = version
	site.Federation = site.Cloud
	if len(site.Zones) > 1 && master != "" {
		site.Federation = "the federation of " + master
	}
	site.SecretKeys = c.settings.SecretKeys
	site.TimeZone = c.settings.TimeZone
	site.BootDelay = *cmp.Or(c.settings.BootDelay, new(plan.DefaultBootDelay))
	if version.AtLeast(core.Version{7, 2, 0}) {
		site.ExtraLimits = append(site.ExtraLimits, "pci_dev", "pci_nic", "running_pci_dev", "running_pci_nic")
	}
	c.site = &site
	return site, nil
}

func (c *Client) version(ctx context.Context) (v core.Version, err error) {
	text, err := c.read(ctx, "one.system.version")
	if refusal, refused := errors.AsType[*Refusal](err); refused && refusal.Code < 0 {
		return v, c.notOned("it does not know one.system.version")
	}
	if err != nil {
		return v, err
	}
	if _, err := fmt.Sscanf(string(text), "%d.%d.%d", &v[0], &v[1], &v[2]); err != nil {
		return v, c.notOned("it gave no version")
	}
	if !v.AtLeast(oldestRelease) {
		return v, fmt.Errorf("%s runs OpenNebula %s; the oldest release that oneplan supports is %s", c.shown, v,
			oldestRelease)
	}
	return v, nil
}

func decodeConfig(config *node) core.Site {
	isMySQL := strings.EqualFold(config.text("DB", "BACKEND"), "mysql")
	site := core.Site{
		Zone: max(config.id("FEDERATION", "ZONE_ID"), 0),
		IsHA: config.id("FEDERATION", "SERVER_ID") != core.NoID,
		Encrypted: map[core.Kind][]string{
			model.KindVM:        config.texts("VM_ENCRYPTED_ATTR"),
			model.KindTemplate:  config.texts("VM_ENCRYPTED_ATTR"),
			model.KindDatastore: config.texts("DATASTORE_ENCRYPTED_ATTR"),
			model.KindHost:      config.texts("HOST_ENCRYPTED_ATTR"),
			model.KindCluster:   config.texts("CLUSTER_ENCRYPTED_ATTR"),
			model.KindUser:      config.texts("USER_ENCRYPTED_ATTR"),
			model.KindNetwork:   config.texts("VNET_ENCRYPTED_ATTR"),
			model.KindImage:     config.texts("IMAGE_ENCRYPTED_ATTR"),
		},
		Restricted: map[core.Kind][]string{
			model.KindVM:      config.texts("VM_RESTRICTED_ATTR"),
			model.KindNetwork: config.texts("VNET_RESTRICTED_ATTR"),
			model.KindImage:   config.texts("IMAGE_RESTRICTED_ATTR"),
			model.KindUser:    config.texts("USER_RESTRICTED_ATTR"),
			model.KindGroup:   config.texts("GROUP_RESTRICTED_ATTR"),
		},
		Drivers:          map[string]core.Driver{},
		AuthDrivers:      map[string]core.AuthDriver{},
		StorageDrivers:   map[string][]string{},
		DatastoreDrivers: map[string]core.DatastoreDriver{},
		MACPrefix:        macPrefixIn(config),
		AllowsETHUpdates: config.yes("CONTEXT_ALLOW_ETH_UPDATES"),
		HasOneGate:       config.text("ONEGATE_ENDPOINT") != "",
		NamesIgnoreCase:  isMySQL,
		VMLog:            "/var/log/one/%d.log",
	}
	if isMySQL {
		site.LastTime = time.Unix(math.MaxInt32, 0).UTC()
	}
	if config.yes("LOG", "USE_VMS_LOCATION") {
		site.VMLog = "/var/lib/one/vms/%d/vm.log"
	}
	for _, name := range config.texts("QUOTA_VM_ATTRIBUTE") {
		key := core.Key(strings.ToLower(name))
		site.ExtraLimits = append(site.ExtraLimits, key, "running_"+key)
	}
	for driver := range config.children("VM_MAD") {
		site.Drivers[driver.text("NAME")] = decodeDriver(driver)
	}
	for _, key := range []string{"DS_MAD", "TM_MAD"} {
		for driver := range config.children(key + "_CONF") {
			site.StorageDrivers[key] = append(site.StorageDrivers[key], driver.text("NAME"))
		}
	}
	for driver := range config.children("DS_MAD_CONF") {
		required := strings.ToUpper(strings.ReplaceAll(driver.text("REQUIRED_ATTRS"), ",", " "))
		site.DatastoreDrivers[driver.text("NAME")] = core.DatastoreDriver{
			RequiredKeys:   strings.Fields(required),
			PersistentOnly: driver.yes("PERSISTENT_ONLY"),
		}
	}
	for driver := range config.children("AUTH_MAD_CONF") {
		site.AuthDrivers[driver.text("NAME")] = core.AuthDriver{
			NeedsPassword: !strings.EqualFold(driver.text("PASSWORD_REQUIRED"), "no"),
			ManagesGroups: driver.yes("DRIVER_MANAGED_GROUPS"),
			ManagesAdmins: driver.yes("DRIVER_MANAGED_GROUP_ADMIN"),
		}
	}
	return site
}

var (
	threadsOption  = regexp.MustCompile(`(?:^|\s)(?:-t\s*|--threads[\s=]+)(\d+)`)
	parallelOption = regexp.MustCompile(`(?:^|\s)(?:-p|--parallel)(?:\s|$)`)
)

// decodeDriver reads a VM_MAD. Unless its arguments say otherwise, it works on 15 actions, and on one for each host.
func decodeDriver(n *node) core.Driver {
	arguments := n.text("ARGUMENTS")
	driver := core.Driver{
		LiveResize:     n.yes("LIVE_RESIZE"),
		KeepsSnapshots: n.yes("KEEP_SNAPSHOTS"),
		Threads:        15,
		OnePerHost:     !parallelOption.MatchString(arguments),
	}
	if match := threadsOption.FindStringSubmatch(arguments); match != nil {
		driver.Threads, _ = strconv.Atoi(match[1])
	}
	return driver
}

// newPermissions gives those of what the caller creates.
func newPermissions(caller core.Caller, umask string) string {
	var all uint64 = 0o666
	if caller.ID == core.AdminID || caller.PrimaryGroup.ID == core.AdminID {
		all = 0o777
	}
	mask, _ := strconv.ParseUint(umask, 8, 9) // the server takes anything else for 0 too
	return fmt.Sprintf("%03o", all&^mask)
}

func (c *Client) decodeCaller(user *node) core.Caller {
	caller := core.Caller{
		Named:        user.named(),
		PrimaryGroup: core.Named{ID: user.id("GID"), Name: user.text("GNAME")},
		Groups:       user.ids("GROUPS"),
	}
	const secondFactor = "TWO_FACTOR_AUTH_SECRET"
	key := cmp.Or(user.text("TEMPLATE", "SUNSTONE", secondFactor), user.text("TEMPLATE", "FIREEDGE", secondFactor))
	caller.SecondFactor = value.Optional(key).Concealed()

	_, password, _ := strings.Cut(c.session.Load().Reveal(), ":")
	for token := range user.children("LOGIN_TOKEN") {
		if token.text("TOKEN") != password {
			continue
		}
		if end := token.number("EXPIRATION_TIME"); end > 0 {
			caller.Expires = time.Unix(int64(end), 0)
		}
		// A token can be limited to one group, which takes away what the others grant.
		if group := token.id("EGID"); group != core.NoID {
			caller.PrimaryGroup = core.Named{ID: group}
			caller.Groups = []core.ID{group}
		}
	}
	return caller
}

func macPrefixIn(config *node) string {
	if config.yes("MAC_GLOBAL_SPACE") {
		return ""
	}
	return config.text("MAC_PREFIX")
}

// namesOfGroups needs a call of its own only for a caller who has more than the primary group.
func (c *Client) namesOfGroups(ctx context.Context, caller core.Caller) ([]string, error) {
	if len(caller.Groups) == 1 && caller.PrimaryGroup.Name != "" {
		return []string{caller.PrimaryGroup.Name}, nil
	}
	return object(ctx, c, func(pool *node) (names []string) {
		for group := range pool.children("GROUP") {
			if named := group.named(); slices.Contains(caller.Groups, named.ID) {
				names = append(names, named.Name)
			}
		}
		return names
	}, "one.grouppool.info")
}
