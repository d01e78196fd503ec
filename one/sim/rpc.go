package sim

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
)

// The error codes of oned. Negative ones are XML-RPC faults, raised by its library.
const (
	codeAuthentication = 256
	codeAuthorization  = 512
	codeNoExists       = 1024
	codeAction         = 2048
	codeArgument       = 4096
	codeInternal       = 8192
	codeAllocate       = 16384

	faultType   = -501
	faultParse  = -503
	faultMethod = -506
)

const maxRequest = 128 << 20

// Refusal is a call that failed.
type Refusal struct {
	Code    int
	Message string
}

func (r *Refusal) Error() string { return r.Message }

func refuse(code int, format string, args ...any) error {
	return &Refusal{code, fmt.Sprintf(format, args...)}
}

// asActionRefusal turns a plain error into a refusal; nil stays nil.
func asActionRefusal(err error) error {
	if err == nil {
		return nil
	}
	return refuse(codeAction, "%s", err)
}

type wireValue struct {
	Text    string   `xml:",chardata"`
	String  *string  `xml:"string"`
	Int     *string  `xml:"int"`
	I4      *string  `xml:"i4"`
	Boolean *string  `xml:"boolean"`
	Double  *float64 `xml:"double"`
	Array   *struct {
		Values []wireValue `xml:"data>value"`
	} `xml:"array"`
}

func (v wireValue) decode() (any, error) {
	if v.I4 != nil {
		v.Int = v.I4
	}
	switch {
	case v.Int != nil:
		n, err := strconv.ParseInt(*v.Int, 10, 32)
		return int(n), err
	case v.Boolean != nil:
		return *v.Boolean == "1", nil
	case v.Double != nil:
		return *v.Double, nil
	case v.Array != nil:
		return decodeAll(v.Array.Values)
	case v.String != nil:
		v.Text = *v.String
	}
	if strings.ContainsFunc(v.Text, func(r rune) bool { return r > 0xffff }) {
		return nil, errors.New("UTF-8 string contains a character not in the Basic Multilingual Plane")
	}
	return v.Text, nil
}

func decodeAll(values []wireValue) (decoded []any, err error) {
	decoded = make([]any, len(values))
	for i, value := range values {
		decoded[i], err = value.decode()
		if err != nil {
			return nil, err
		}
	}
	return decoded, nil
}

// ServeHTTP answers one XML-RPC call.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.URL.Path != "/RPC2":
		http.NotFound(w, r)
	case r.Method != http.MethodPost:
		w.WriteHeader(http.StatusMethodNotAllowed)
	case r.ContentLength < 0:
		w.WriteHeader(http.StatusLengthRequired)
	default:
		reply := encodeReply(s.answer(http.MaxBytesReader(w, r.Body, maxRequest)))
		w.Header().Set("Content-Type", "text/xml; charset=utf-8")
		w.Header().Set("Content-Length", strconv.Itoa(len(reply)))
		w.Header().Set("Connection", "close")
		_, _ = io.WriteString(w, reply) // a client that has left is no concern of the server's
	}
}

func (s *Server) answer(body io.Reader) (any, error) {
	var request struct {
		Method string      `xml:"methodName"`
		Params []wireValue `xml:"params>param>value"`
	}
	var params []any
	err := xml.NewDecoder(body).Decode(&request)
	if err == nil {
		params, err = decodeAll(request.Params)
	}
	if err != nil {
		return nil, refuse(faultParse, "Call XML not a proper XML-RPC call.  %s", err)
	}
	return s.Call(request.Method, params...)
}

var escaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\r", "&#x0d;")

func encodeValue(value any) string {
	if text, ok := value.(string); ok {
		return "<value><string>" + escaper.Replace(text) + "</string></value>\r\n"
	}
	return fmt.Sprintf("<value><i4>%d</i4></value>\r\n", value)
}

func encodeReply(result any, err error) string {
	const head = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\r\n<methodResponse>\r\n"
	succeeded := "1"
	tail := encodeValue(0)
	if refusal, failed := errors.AsType[*Refusal](err); failed {
		if refusal.Code < 0 {
			return head + "<fault>\r\n<value><struct>\r\n<member><name>faultCode</name>" + encodeValue(refusal.Code) +
				"</member>\r\n<member><name>faultString</name>" + encodeValue(refusal.Message) +
				"</member>\r\n</struct></value>\r\n</fault>\r\n</methodResponse>\r\n"
		}
		succeeded = "0"
		result = refusal.Message
		tail = encodeValue(refusal.Code) + encodeValue(-1) + "<value><i8>-1</i8></value>\r\n"
	}
	return head + "<params>\r\n<param><value><array><data>\r\n<value><boolean>" + succeeded + "</boolean></value>\r\n" +
		encodeValue(result) + tail + "</data></array></value></param>\r\n</params>\r\n</methodResponse>\r\n"
}
