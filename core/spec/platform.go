package spec

import (
	"maps"
	"math"
	"regexp"
	"strconv"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"oneplan/core"
)

func (d *decoder) withSettings(into *core.CapacitySettings, attributes map[string]func(attribute)) map[string]func(attribute) {
	maps.Copy(attributes, map[string]func(attribute){
		string(core.KeyReservedCPU):    wish(d, &into.ReservedCPU, reservation(hundredths)),
		string(core.KeyReservedMemory): wish(d, &into.ReservedMemory, reservation(kilobytes)),
		"tags":                         d.upperAttrs(&into.Tags),
	})
	return attributes
}

func (d *decoder) cluster(block *hclsyntax.Block) {
	var cluster core.ClusterIntent
	named := d.object(block, &cluster.Existence, schema{
		attributes: d.withSettings(&cluster.CapacitySettings, map[string]func(attribute){
			"datastores": d.set(&cluster.Datastores), "networks": d.set(&cluster.Networks),
		}),
	})
	if named {
		d.intents.Clusters = append(d.intents.Clusters, cluster)
	}
}

func (d *decoder) host(block *hclsyntax.Block) {
	var host core.HostIntent
	var both core.Wish[string]
	named := d.object(block, &host.Existence, schema{
		attributes: d.withSettings(&host.CapacitySettings, map[string]func(attribute){
			"type": wish(d, &both, driver), "im_driver": wish(d, &host.IMDriver, driver), "vm_driver": wish(d, &host.VMDriver, driver),
			string(core.KeyDrain): wish(d, &host.Drain, oneOf(core.DrainRunning, core.DrainAll, core.DrainNone)),
			"cluster":             wish(d, &host.Cluster, name), "status": wish(d, &host.Status, oneOf(core.Enabled, core.Disabled, core.Offline)),
		}),
	})
	for _, own := range []*core.Wish[string]{&host.IMDriver, &host.VMDriver} {
		if !own.Given {
			*own = both
		}
	}
	if named && has(block, "type") == both.Given {
		d.intents.Hosts = append(d.intents.Hosts, host)
	}
}

var percentage = regexp.MustCompile(`^(-?\d{1,6})\s*%$`)

// reservation reads a share or an amount into the server's form. A negative one overcommits.
func reservation(amount parser[float64]) parser[core.Value] {
	return func(value cty.Value) (core.Value, *fault) {
		text, _ := scalar(value)
		if value.IsNull() {
			return core.Value{}, nil
		}
		if match := percentage.FindStringSubmatch(text); match != nil {
			if share, _ := strconv.Atoi(match[1]); share <= 100 {
				return core.Plain(strconv.Itoa(share) + "%"), nil
			}
		}
		n, f := amount(value)
		if f != nil {
			f.remedy += ` It also takes a whole percentage up to "100%".`
		}
		return core.Plain(core.Number(n)), f
	}
}

func hundredths(value cty.Value) (float64, *fault) {
	if n, ok := numberIn(value, -largest); ok {
		return math.Round(n * 100), nil
	}
	return 0, cannotBe(value).fix("Give a number of CPUs, such as 2.")
}

func kilobytes(value cty.Value) (float64, *fault) {
	size, f := sizeFrom(-largest)(value)
	return float64(size) * 1024, f
}
