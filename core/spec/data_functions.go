package spec

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"net" //nolint:depguard // for its types of address, which the cidr package takes

	"github.com/apparentlymart/go-cidr/cidr"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
	"github.com/zclconf/go-cty/cty/gocty"
)

// dataFunctions are those that do not reach the world.
var dataFunctions = map[string]function.Function{
	"base64encode": onText(func(text string, _ bool) (cty.Value, error) { return encoded([]byte(text)), nil }),
	"csvdecode":    onText(decodeCSV),
	"cidrhost":     cidrHost,
	"cidrsubnet":   cidrSubnet,
	"cidrnetmask":  onText(cidrNetmask),
	"try":          tryfunc.TryFunc,
	"can":          tryfunc.CanFunc,

	"chomp":      stdlib.ChompFunc,
	"format":     stdlib.FormatFunc,
	"formatlist": stdlib.FormatListFunc,
	"indent":     stdlib.IndentFunc,
	"join":       stdlib.JoinFunc,
	"lower":      stdlib.LowerFunc,
	"upper":      stdlib.UpperFunc,
	"title":      stdlib.TitleFunc,
	"regex":      regex,
	"replace":    replace,
	"split":      stdlib.SplitFunc,
	"substr":     stdlib.SubstrFunc,
	"trim":       stdlib.TrimFunc,
	"trimspace":  stdlib.TrimSpaceFunc,
	"trimprefix": stdlib.TrimPrefixFunc,
	"trimsuffix": stdlib.TrimSuffixFunc,
	"jsonencode": stdlib.JSONEncodeFunc,
	"jsondecode": stdlib.JSONDecodeFunc,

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

	"ceil":  stdlib.CeilFunc,
	"floor": stdlib.FloorFunc,
	"min":   stdlib.MinFunc,
	"max":   stdlib.MaxFunc,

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
