package onetest

import (
	"bytes"
	"cmp"
	"encoding/pem"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/antchfx/xmlquery"
)

// Fault is something that a Proxy does to a call.
type Fault string

// The faults.
const (
	// LoseReply passes the call on and hangs up.
	LoseReply Fault = "lose-reply"
	// LoseCall hangs up without passing the call on.
	LoseCall Fault = "lose-call"
	// Delay passes the call on once OnFault has returned.
	Delay Fault = "delay"
	// Swallow reports success without passing the call on.
	Swallow Fault = "swallow"
	// Lag passes the call on, and answers the next reads of VMs as it did before.
	Lag Fault = "lag"
	// Echo refuses the call with a message that repeats its last text, as oned does with one that it cannot parse.
	Echo Fault = "echo"
)

const readOfVMs = "one.vmpool.infoset"

// Write is a call that changes something, and that was not lost on its way: a VM action's name or else the method's
// last word, and the id.
type Write struct {
	Kind, Op string
	ID       int
}

// Proxy stands between the product and a server. It notes the writes, and can spoil calls.
type Proxy struct {
	URL    string
	target string
	// Certificate is the one to trust for a URL with https, in PEM.
	Certificate []byte

	mu     sync.Mutex
	writes []*Write
	reads  int
	faults map[string]Fault
	// spared counts the writes that pass before a fault of that name.
	spared map[string]int
	// CountsLogins takes the making and the revoking of a token for writes too.
	CountsLogins bool
	// OnWrite, if set, is called before a write is passed on.
	OnWrite func(Write)
	// OnFault, if set, is called before the client can notice a lost call or reply.
	OnFault  func()
	lagging  int
	lastRead []byte
}

// StartProxy serves a proxy until the test ends. It speaks https if its target does.
func StartProxy(t Cleaner, target string) *Proxy {
	p := &Proxy{target: target, faults: map[string]Fault{}, spared: map[string]int{}}
	web := httptest.NewUnstartedServer(p)
	if strings.HasPrefix(target, "https:") {
		web.StartTLS()
		p.Certificate = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: web.Certificate().Raw})
	} else {
		web.Start()
	}
	t.Cleanup(web.Close)
	p.URL = web.URL + "/RPC2"
	return p
}

// Spoil arms a fault for the next write with that Op, or Kind.Op.
func (p *Proxy) Spoil(op string, fault Fault) { p.SpoilAfter(0, op, fault) }

// SpoilAfter is Spoil, but lets so many of those writes pass first.
func (p *Proxy) SpoilAfter(earlier int, op string, fault Fault) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.faults[op] = fault
	p.spared[op] = earlier
}

// TakeWrites gives the writes since it was last called.
func (p *Proxy) TakeWrites() (writes []Write) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, write := range p.writes {
		writes = append(writes, *write)
	}
	p.writes = nil
	return writes
}

// forget takes a call off the writes, because the server has not taken its credentials.
func (p *Proxy) forget(write *Write) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.writes = slices.DeleteFunc(p.writes, func(other *Write) bool { return other == write })
}

// TakeReads counts the other calls since it was last called.
func (p *Proxy) TakeReads() (reads int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	reads = p.reads
	p.reads = 0
	return reads
}

func reply(ok int, value string, code int) []byte {
	return fmt.Appendf(nil, `<methodResponse><params><param><value><array><data><value><boolean>%d</boolean></value>`+
		`<value>%s</value><value><i4>%d</i4></value></data></array></value></param></params></methodResponse>`, ok,
		value, code)
}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	request, _ := io.ReadAll(r.Body)
	method, write, fault, answer := p.inspect(request)
	if fault == Delay {
		p.OnFault()
	}
	if answer == nil && fault != LoseCall {
		response, err := HTTP.Post(p.target, "text/xml", bytes.NewReader(request))
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		}
		defer response.Body.Close()
		answer, _ = io.ReadAll(response.Body)
	}
	if bytes.Contains(answer, []byte("be authenticated")) {
		p.forget(write)
	}
	if fault == LoseCall || fault == LoseReply {
		if p.OnFault != nil {
			p.OnFault()
		}
		panic(http.ErrAbortHandler)
	}
	if method == readOfVMs {
		p.mu.Lock()
		p.lastRead = answer
		p.mu.Unlock()
	}
	_, _ = w.Write(answer)
}

// inspect notes a call. It gives a reply if the call is not to be passed on.
func (p *Proxy) inspect(request []byte) (method string, write *Write, fault Fault, answer []byte) {
	call, err := xmlquery.Parse(bytes.NewReader(request))
	if err != nil {
		panic(err)
	}
	method = call.SelectElement("//methodName").InnerText()
	p.mu.Lock()
	defer p.mu.Unlock()
	if method == readOfVMs && p.lagging > 0 {
		p.lagging--
		return method, nil, "", p.lastRead
	}
	if strings.Contains(method, ".info") || strings.HasPrefix(method, "one.system.") ||
		strings.HasSuffix(method, ".monitoring") {
		p.reads++
		return method, nil, "", nil
	}
	if method == "one.user.login" && !p.CountsLogins {
		return method, nil, "", nil
	}
	words := strings.Split(method, ".")
	params := call.SelectElements("//param")[1:]
	write = &Write{Kind: words[1], Op: words[2]}
	if write.Op == "action" {
		write.Op = params[0].InnerText()
		params = params[1:]
	}
	write.ID, _ = strconv.Atoi(params[0].InnerText())
	for _, name := range []string{write.Op, write.Kind + "." + write.Op} {
		if p.spared[name] > 0 {
			p.spared[name]--
			continue
		}
		fault = cmp.Or(fault, p.faults[name])
		delete(p.faults, name)
	}
	if fault != LoseCall {
		p.writes = append(p.writes, write)
		if p.OnWrite != nil {
			p.OnWrite(*write)
		}
	}
	switch fault {
	case Swallow:
		answer = reply(1, "<i4>0</i4>", 0)
	case Echo:
		texts := call.SelectElements("//string")
		answer = reply(0, "<string>Cannot take "+html.EscapeString(texts[len(texts)-1].InnerText())+"</string>", 8192)
	case Lag:
		p.lagging = 6
	case LoseCall, LoseReply, Delay:
	}
	return method, write, fault, answer
}
