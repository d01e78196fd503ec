package spec

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"net" //nolint:depguard // for its types of address, which the cidr package takes
	"path"
	"strings"
	"time"

	"github.com/apparentlymart/go-cidr/cidr"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
	"github.com/zclconf/go-cty/cty/gocty"
)

// dataFunctions are those that do not reach the world.
var dataFunctions = joinedFunctions(basicFunctions, collectionFunctions, encodingFunctions())

func joinedFunctions(groups ...map[string]function.Function) map[string]function.Function {
	all := map[string]function.Function{}
	for _, group := range groups {
		maps.Copy(all, group)
	}
	return all
}

var basicFunctions = map[string]function.Function{
	"base64encode": onText(func(text string, _ bool) (cty.Value, error) { return encoded([]byte(text)), nil }),
	"csvdecode":    onText(decodeCSV),
	"cidrhost":     cidrHost,
	"cidrsubnet":   cidrSubnet,
	"cidrsubnets":  cidrSubnets,
	"cidrnetmask":  onText(cidrNetmask),
	"try":          tryfunc.TryFunc,
	"can":          tryfunc.CanFunc,

	"chomp":       stdlib.ChompFunc,
	"format":      stdlib.FormatFunc,
	"formatlist":  stdlib.FormatListFunc,
	"indent":      stdlib.IndentFunc,
	"join":        stdlib.JoinFunc,
	"lower":       stdlib.LowerFunc,
	"upper":       stdlib.UpperFunc,
	"title":       stdlib.TitleFunc,
	"regex":       regex,
	"replace":     replace,
	"split":       stdlib.SplitFunc,
	"substr":      stdlib.SubstrFunc,
	"trim":        stdlib.TrimFunc,
	"trimspace":   stdlib.TrimSpaceFunc,
	"trimprefix":  stdlib.TrimPrefixFunc,
	"trimsuffix":  stdlib.TrimSuffixFunc,
	"regexall":    stdlib.RegexAllFunc,
	"strrev":      stdlib.ReverseFunc,
	"startswith":  onTwoTexts(strings.HasPrefix),
	"endswith":    onTwoTexts(strings.HasSuffix),
	"strcontains": onTwoTexts(strings.Contains),
	"basename":    onPlainText(func(text string) (string, error) { return path.Base(text), nil }),
	"dirname":     onPlainText(func(text string) (string, error) { return path.Dir(text), nil }),
	"formatdate":  stdlib.FormatDateFunc,
	"timeadd":     stdlib.TimeAddFunc,
	"timecmp":     timeCmp,
	"jsonencode":  stdlib.JSONEncodeFunc,
	"jsondecode":  stdlib.JSONDecodeFunc,

	"coalesce":    coalesce,
	"compact":     stdlib.CompactFunc,
	"concat":      stdlib.ConcatFunc,
	"contains":    stdlib.ContainsFunc,
	"distinct":    stdlib.DistinctFunc,
	"element":     stdlib.ElementFunc,
	"flatten":     stdlib.FlattenFunc,
	"keys":        stdlib.KeysFunc,
	"length":      length,
	"lookup":      lookup,
	"merge":       stdlib.MergeFunc,
	"range":       stdlib.RangeFunc,
	"reverse":     stdlib.ReverseListFunc,
	"setproduct":  stdlib.SetProductFunc,
	"setsubtract": stdlib.SetSubtractFunc,
	"setunion":    stdlib.SetUnionFunc,
	"slice":       stdlib.SliceFunc,
	"sort":        stdlib.SortFunc,
	"values":      stdlib.ValuesFunc,
	"zipmap":      stdlib.ZipmapFunc,

	"abs":      stdlib.AbsoluteFunc,
	"log":      stdlib.LogFunc,
	"parseint": stdlib.ParseIntFunc,
	"pow":      stdlib.PowFunc,
	"signum":   stdlib.SignumFunc,
	"ceil":     stdlib.CeilFunc,
	"floor":    stdlib.FloorFunc,
	"min":      stdlib.MinFunc,
	"max":      stdlib.MaxFunc,

	"tobool":   stdlib.MakeToFunc(cty.Bool),
	"tonumber": stdlib.MakeToFunc(cty.Number),
	"tostring": stdlib.MakeToFunc(cty.String),
	"tolist":   stdlib.MakeToFunc(cty.List(cty.DynamicPseudoType)),
	"tomap":    stdlib.MakeToFunc(cty.Map(cty.DynamicPseudoType)),
	"toset":    stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType)),
}

// length also counts the keys of an object, which is what a for expression gives, and the characters of a text.
var length = function.New(&function.Spec{
	Params: []function.Parameter{{Name: "value", Type: cty.DynamicPseudoType}},
	Type:   function.StaticReturnType(cty.Number),
	Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
		switch value := args[0]; {
		case value.Type() == cty.String:
			return stdlib.Strlen(value)
		case value.Type().IsObjectType():
			return cty.NumberIntVal(int64(value.LengthInt())), nil
		default:
			return stdlib.Length(value)
		}
	},
})

// onNetwork makes a function of a block of addresses and of whole numbers.
func onNetwork(call func(*net.IPNet, ...*big.Int) (fmt.Stringer, error), numbers ...string) function.Function {
	params := []function.Parameter{{Name: "prefix", Type: cty.String}}
	for _, name := range numbers {
		params = append(params, function.Parameter{Name: name, Type: cty.Number})
	}
	return function.New(&function.Spec{
		Params: params,
		Type:   function.StaticReturnType(cty.String),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			_, block, err := net.ParseCIDR(args[0].AsString())
			whole := make([]*big.Int, len(numbers))
			for i := range whole {
				err = cmp.Or(err, gocty.FromCtyValue(args[i+1], &whole[i]))
			}
			if err != nil {
				return cty.NilVal, err
			}
			result, err := call(block, whole...)
			if err != nil {
				return cty.NilVal, err
			}
			return cty.StringVal(result.String()), nil
		},
	})
}

var (
	cidrHost = onNetwork(func(block *net.IPNet, n ...*big.Int) (fmt.Stringer, error) {
		return cidr.HostBig(block, n[0])
	},
		"hostnum")
	cidrSubnet = onNetwork(func(block *net.IPNet, n ...*big.Int) (fmt.Stringer, error) {
		const mostBits = 128
		if n[0].Sign() < 0 || n[1].Sign() < 0 || n[0].Cmp(big.NewInt(mostBits)) > 0 {
			return nil, errors.New("it takes no negative number, and at most 128 new bits")
		}
		return cidr.SubnetBig(block, int(n[0].Int64()), n[1])
	}, "newbits", "netnum")
)

func cidrNetmask(prefix string, _ bool) (cty.Value, error) {
	_, block, err := net.ParseCIDR(prefix)
	if err != nil {
		return cty.NilVal, err
	}
	if block.IP.To4() == nil {
		return cty.NilVal, errors.New("only an IPv4 network has a netmask")
	}
	return cty.StringVal(net.IP(block.Mask).String()), nil
}

// cidrSubnets gives networks of several sizes that follow each other within one.
var cidrSubnets = function.New(&function.Spec{
	Params:   []function.Parameter{{Name: "prefix", Type: cty.String}},
	VarParam: &function.Parameter{Name: "newbits", Type: cty.Number},
	Type:     function.StaticReturnType(cty.List(cty.String)),
	Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
		_, whole, err := net.ParseCIDR(args[0].AsString())
		if err != nil {
			return cty.NilVal, err
		}
		length, most := whole.Mask.Size()
		var last *net.IPNet
		var all []string
		for _, arg := range args[1:] {
			var bits int
			if gocty.FromCtyValue(arg, &bits) != nil || bits < 1 || length+bits > most {
				return cty.NilVal, fmt.Errorf("each network takes from 1 to %d new bits", most-length)
			}
			next, hasWrapped := &net.IPNet{IP: whole.IP, Mask: net.CIDRMask(length+bits, most)}, false
			if last != nil {
				next, hasWrapped = cidr.NextSubnet(last, length+bits)
			}
			if hasWrapped || !whole.Contains(next.IP) {
				return cty.NilVal, fmt.Errorf("%s has no room for a further network after %s", whole, last)
			}
			last = next
			all = append(all, next.String())
		}
		return listOfTexts(all), nil
	},
})

func listOfTexts(texts []string) cty.Value {
	list, _ := gocty.ToCtyValue(append([]string{}, texts...), cty.List(cty.String)) // texts always convert
	return list
}

func onTwoTexts(test func(text, part string) bool) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{{Name: "text", Type: cty.String}, {Name: "part", Type: cty.String}},
		Type:   function.StaticReturnType(cty.Bool),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			return cty.BoolVal(test(args[0].AsString(), args[1].AsString())), nil
		},
	})
}

var timeCmp = function.New(&function.Spec{
	Params: []function.Parameter{{Name: "first", Type: cty.String}, {Name: "second", Type: cty.String}},
	Type:   function.StaticReturnType(cty.Number),
	Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
		first, badFirst := time.Parse(time.RFC3339, args[0].AsString())
		second, badSecond := time.Parse(time.RFC3339, args[1].AsString())
		return cty.NumberIntVal(int64(first.Compare(second))), cmp.Or(badFirst, badSecond)
	},
})
