// Package probe opens the connections of health checks.
package probe

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"syscall"
	"time"
)

// patience is how long one try may take.
const patience = 5 * time.Second

// Networks are those that checks may connect to.
type Networks []netip.Prefix

// Anywhere is for a person's own terminal.
var Anywhere = Networks{netip.PrefixFrom(netip.IPv4Unspecified(), 0), netip.PrefixFrom(netip.IPv6Unspecified(), 0)}

// Reaches is never true for a link-local address, which is where machines have their metadata service.
func (n Networks) Reaches(address netip.Addr) bool {
	address = address.Unmap()
	isOfOneHost := address.IsGlobalUnicast() || address.IsLoopback()
	return isOfOneHost && slices.ContainsFunc(n, func(network netip.Prefix) bool { return network.Contains(address) })
}

// client uses no proxy, keeps no connection and follows no redirect.
var client = &http.Client{
	Transport:     &http.Transport{DisableKeepAlives: true, MaxResponseHeaderBytes: 64 << 10},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// Probe connects and, with a path, asks for that by HTTP. Its error holds nothing of the reply but the status.
func (Networks) Probe(ctx context.Context, to netip.AddrPort, path string) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if path == "" {
		connection, err := new(net.Dialer).DialContext(ctx, "tcp", to.String())
		if err != nil {
			return causeOf(ctx, err)
		}
		return connection.Close()
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+to.String()+path, nil)
	if err != nil {
		return errors.New("the path cannot be asked for")
	}
	response, err := client.Do(request)
	if err != nil {
		return causeOf(ctx, err)
	}
	defer response.Body.Close()
	if response.StatusCode < http.StatusOK || response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("the status is %d", response.StatusCode)
	}
	return nil
}

// causeOf drops the error's own text, which can quote what the guest has sent.
func causeOf(ctx context.Context, err error) error {
	if number, isOfSystem := errors.AsType[syscall.Errno](err); isOfSystem {
		return number
	}
	if ctx.Err() != nil {
		return errors.New("there is no answer")
	}
	return errors.New("the answer is not HTTP")
}
