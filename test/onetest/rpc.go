// Package onetest lets tests drive a real or simulated oned. It shares no code with the product's
// client, so that the two cannot be wrong together.
package onetest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/antchfx/xmlquery"
	"github.com/kolo/xmlrpc"

	"oneplan/one/sim"
)

// Cleaner is the part of a test that this package needs.
type Cleaner interface {
	Cleanup(func())
	Fatal(...any)
}

// StartSim serves a fresh simulator until the test ends.
func StartSim(t Cleaner, options sim.Options) Server {
	server, err := sim.New(options)
	if err != nil {
		t.Fatal(err)
	}
	return serve(t, server)
}

func serve(t Cleaner, server *sim.Server) Server {
	web := httptest.NewServer(server)
	t.Cleanup(server.Close)
	t.Cleanup(web.Close)
	return Server{
		URL:     web.URL + "/RPC2",
		Session: sim.AdminSession,
		AddZone: func(name string) Server { return serve(t, server.AddZone(name)) },
	}
}

// Server is an endpoint with the credentials to call it.
type Server struct {
	URL, Session string
	// Follower, if set, is the endpoint of another server of the same HA cluster, which the product is to use.
	Follower string
	// AddZone serves a further zone. Only a simulator has it.
	AddZone func(name string) Server
}

// As gives the same server for another caller.
func (s Server) As(session string) Server {
	s.Session = session
	return s
}

// Refusal is a call that the server answered with a failure or a fault.
type Refusal struct {
	Code    int
	Message string
}

func (r *Refusal) Error() string { return r.Message }

// Send copies the server's answer, as it comes.
func (s Server) Send(answer io.Writer, method string, args ...any) error {
	request, err := xmlrpc.EncodeMethodCall(method, append([]any{s.Session}, args...)...)
	if err != nil {
		return err
	}
	response, err := HTTP.Post(s.URL, "text/xml", bytes.NewReader(request))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, err = io.Copy(answer, response.Body)
	return err
}

// Call gives the result as text.
func (s Server) Call(method string, args ...any) (string, error) {
	var answer bytes.Buffer
	if err := s.Send(&answer, method, args...); err != nil {
		return "", err
	}
	body := answer.Bytes()
	if fault, isFault := errors.AsType[xmlrpc.FaultError](xmlrpc.Response(body).Err()); isFault {
		return "", &Refusal{fault.Code, fault.String}
	}
	var reply []any
	if err := xmlrpc.Response(body).Unmarshal(&reply); err != nil {
		return "", err
	}
	if reply[0] != true {
		return "", &Refusal{int(reply[2].(int64)), fmt.Sprint(reply[1])}
	}
	return fmt.Sprint(reply[1]), nil
}

// Read gives the root element of a call's XML result.
func (s Server) Read(method string, args ...any) (*xmlquery.Node, error) {
	text, err := s.Call(method, args...)
	if err != nil {
		return nil, err
	}
	document, err := xmlquery.Parse(strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	return document.SelectElement("*"), nil
}

// Eventually repeats check until it passes or patience runs out, and gives its last verdict.
func Eventually(patience time.Duration, check func() error) error {
	deadline := time.Now().Add(patience)
	for pause := time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		if err := check(); err == nil || time.Now().After(deadline) {
			return err
		}
		time.Sleep(pause)
	}
}

// HTTP is the client for tests. Closing any httptest.Server breaks requests that are about to use the default one.
var HTTP = &http.Client{Transport: new(http.Transport)}
