package spec

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"net/url"
	"unicode/utf8"

	"github.com/google/uuid"
	ctyyaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"
)

// encodingFunctions are Terraform's that encode, decode and hash.
func encodingFunctions() map[string]function.Function {
	all := map[string]function.Function{
		"yamldecode":       ctyyaml.YAMLDecodeFunc,
		"yamlencode":       ctyyaml.YAMLEncodeFunc,
		"base64decode":     onPlainText(decodeBase64),
		"base64gzip":       onPlainText(compress),
		"urlencode":        onPlainText(func(text string) (string, error) { return url.QueryEscape(text), nil }),
		"textencodebase64": inEncoding(encodeText),
		"textdecodebase64": inEncoding(decodeText),
		"uuidv5":           onValues(uuidV5, cty.String, cty.String),
	}
	for name, sum := range hashes {
		all[name] = onPlainText(func(text string) (string, error) { return sum([]byte(text)), nil })
	}
	return all
}

// hashes go by the names of their functions. Each has one for a file too.
var hashes = map[string]func([]byte) string{
	"md5":          hashing(md5.New, hex.EncodeToString),
	"sha1":         hashing(sha1.New, hex.EncodeToString),
	"sha256":       hashing(sha256.New, hex.EncodeToString),
	"sha512":       hashing(sha512.New, hex.EncodeToString),
	"base64sha256": hashing(sha256.New, base64.StdEncoding.EncodeToString),
	"base64sha512": hashing(sha512.New, base64.StdEncoding.EncodeToString),
}

func hashing(begin func() hash.Hash, encode func([]byte) string) func([]byte) string {
	return func(data []byte) string {
		sum := begin()
		sum.Write(data)
		return encode(sum.Sum(nil))
	}
}

// onPlainText makes a function from one text to another.
func onPlainText(call func(string) (string, error)) function.Function {
	return onText(func(text string, _ bool) (cty.Value, error) {
		result, err := call(text)
		return cty.StringVal(result), err
	})
}

func decodeBase64(text string) (string, error) {
	decoded, err := base64.StdEncoding.DecodeString(text)
	if err != nil || !utf8.Valid(decoded) {
		return "", errors.New("it is not the base64 of a UTF-8 text")
	}
	return string(decoded), nil
}

func compress(text string) (string, error) {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err := packer.Write([]byte(text))
	// Terraform's result has the bytes that a flush adds.
	err = cmp.Or(err, packer.Flush(), packer.Close())
	return base64.StdEncoding.EncodeToString(packed.Bytes()), err
}

// inEncoding makes a function of a text and the name of a character encoding.
func inEncoding(call func(string, encoding.Encoding) (string, error)) function.Function {
	return onValues(func(args []cty.Value) (cty.Value, error) {
		named, err := ianaindex.IANA.Encoding(args[1].AsString())
		if err != nil || named == nil {
			return cty.NilVal, fmt.Errorf("there is no character encoding %.40q", args[1].AsString())
		}
		result, err := call(args[0].AsString(), named)
		return cty.StringVal(result), err
	}, cty.String, cty.String)
}

func encodeText(text string, as encoding.Encoding) (string, error) {
	data, err := as.NewEncoder().Bytes([]byte(text))
	return base64.StdEncoding.EncodeToString(data), err
}

func decodeText(text string, from encoding.Encoding) (string, error) {
	data, notBase64 := base64.StdEncoding.DecodeString(text)
	decoded, err := from.NewDecoder().Bytes(data)
	if notBase64 != nil || err != nil || bytes.ContainsRune(decoded, utf8.RuneError) {
		return "", errors.New("it is not the base64 of a text in that encoding")
	}
	return string(decoded), nil
}

var uuidNamespaces = map[string]uuid.UUID{
	"dns": uuid.NameSpaceDNS, "url": uuid.NameSpaceURL, "oid": uuid.NameSpaceOID, "x500": uuid.NameSpaceX500,
}

func uuidV5(args []cty.Value) (_ cty.Value, err error) {
	space, isNamed := uuidNamespaces[args[0].AsString()]
	if !isNamed {
		space, err = uuid.Parse(args[0].AsString())
	}
	return cty.StringVal(uuid.NewSHA1(space, []byte(args[1].AsString())).String()), err
}
