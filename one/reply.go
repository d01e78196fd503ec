package one

import (
	"bytes"
	"context"
	"errors"
	"html"
	"regexp"

	"github.com/kolo/xmlrpc"
)

// result gives the value of a successful reply.
func (c *Client) result(body []byte) (any, error) {
	if fault, ok := errors.AsType[xmlrpc.FaultError](xmlrpc.Response(body).Err()); ok {
		return nil, c.refusal(fault.Code, fault.String)
	}
	var reply []any
	if xmlrpc.Response(body).Unmarshal(&reply) != nil || len(reply) < 3 {
		return nil, c.notOned("its answer is not one of oned's")
	}
	message, _ := reply[1].(string)
	code, _ := reply[2].(int64)
	if reply[0] != true {
		return nil, c.refusal(int(code), message)
	}
	return reply[1], nil
}

var successWithText = regexp.MustCompile(
	`^\s*(?:<\?xml[^>]*>\s*)?<methodResponse>\s*<params>\s*<param>\s*<value>\s*<array>\s*<data>\s*` +
		`<value>\s*<boolean>1</boolean>\s*</value>\s*<value>\s*<string>`)

// textResult is result for a string. It cuts a success straight out of the envelope, because the
// general decoder takes many times longer over a pool than the download does.
func (c *Client) textResult(body []byte) ([]byte, error) {
	head := successWithText.Find(body[:min(len(body), 512)])
	if escaped, _, whole := bytes.Cut(body[len(head):], []byte("</string>")); head != nil && whole {
		return unescapeInPlace(escaped), nil
	}
	result, err := c.result(body)
	text, _ := result.(string)
	return []byte(text), err
}

// unescapeInPlace overwrites its text. A pool is XML within XML, so it has an escaped < or > in every ten bytes. The
// library takes as long over those as the server takes to send them, and copies the reply four times.
func unescapeInPlace(text []byte) []byte {
	plain := text[:0]
	for {
		at := bytes.IndexByte(text, '&')
		if at < 0 {
			return append(plain, text...)
		}
		plain = append(plain, text[:at]...)
		text = text[at:]
		length := len("&lt;")
		switch string(text[:min(length, len(text))]) {
		case "&lt;":
			plain = append(plain, '<')
		case "&gt;":
			plain = append(plain, '>')
		default:
			length = max(bytes.IndexByte(text[:min(len("&#x10FFFF;"), len(text))], ';')+1, 1)
			plain = append(plain, html.UnescapeString(string(text[:length]))...)
		}
		text = text[length:]
	}
}

// each reads a document and visits the children of its root. A node is valid only during its visit.
func (c *Client) each(ctx context.Context, visit func(*node), method string, args ...any) error {
	text, err := c.read(ctx, method, args...)
	if err == nil && walk(text, 1, visit) != nil {
		return c.malformed(method)
	}
	return err
}

// object reads a document and decodes its root.
func object[T any](
	ctx context.Context, c *Client, decode func(*node) T, method string, args ...any,
) (decoded T, err error) {
	text, err := c.read(ctx, method, args...)
	if err == nil && walk(text, 0, func(root *node) { decoded = decode(root) }) != nil {
		err = c.malformed(method)
	}
	return decoded, err
}

func (c *Client) malformed(method string) error {
	return c.notOned("its answer to " + method + " is not well-formed")
}
