package one

import (
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"oneplan/core"
	"oneplan/core/secret"
	"oneplan/core/value"
	"oneplan/internal/textfile"
)

const (
	defaultEndpoint = "http://localhost:2633/RPC2"
	defaultTimeout  = 30 * time.Second
	// defaultCalls leaves most of oned's 15 connections to others; more bring next to no speed.
	defaultCalls = 4
)

// SystemDir is the official CLI's last resort for its files.
const SystemDir = "/var/lib/one/.one"

// Settings say where a cloud is and who calls it. Only Endpoint and Session are required.
type Settings struct {
	Endpoint string
	// Session is "user:password" or "user:token".
	Session value.Value
	// Cloud names the cloud in plans and history; by default the endpoint does.
	Cloud string
	// Zones gives the endpoints of other zones, by their names.
	Zones    map[string]string
	Timeout  time.Duration
	MaxCalls int
	// Roots are the certificates to trust; nil stands for the system's.
	Roots *x509.CertPool
	// SecretKeys and BootDelay are passed on in the site. A nil BootDelay stands for core.DefaultBootDelay.
	SecretKeys secret.Keys
	BootDelay  *time.Duration
	// TimeZone is that of the front end's clock, which the server does not tell. It is nil if it is not known.
	TimeZone *time.Location
}

func pathsIn(dirs []string, name string) (paths []string) {
	for _, dir := range dirs {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}

// LoadSettings finds the settings where the official CLI does. dirs are the folders that may hold
// one_auth and one_endpoint, best first.
func LoadSettings(getenv func(string) string, dirs ...string) (Settings, error) {
	session, err := LoadCredentials(getenv, dirs...)
	if err != nil {
		return Settings{}, err
	}
	settings, err := LoadServer(getenv, dirs...)
	settings.Session = session
	return settings, err
}

// ErrNoCredentials says that ONE_AUTH is not set, and that none of the usual files exists.
var ErrNoCredentials = errors.New("no credentials")

// LoadCredentials gives only the Session of LoadSettings.
func LoadCredentials(getenv func(string) string, dirs ...string) (none value.Value, _ error) {
	paths := pathsIn(dirs, "one_auth")
	// The official CLI passes over a ONE_AUTH that is mistyped, and may then act as a mightier user.
	if named := getenv("ONE_AUTH"); named != "" {
		paths = []string{named}
	}
	session, path, err := firstFile(paths)
	switch {
	case err != nil:
		return none, err
	case path == "" && getenv("ONE_AUTH") != "":
		// ONE_AUTH is not shown: it is sometimes set to the credentials themselves.
		return none, errors.New("no credentials: ONE_AUTH must be the path of a file that holds user:password, " +
			"and there is no file at that path")
	case path == "":
		return none, fmt.Errorf(
			"%w: put user:password in ~/.one/one_auth, or set ONE_AUTH to the path of such a file", ErrNoCredentials)
	case !strings.Contains(session, ":") || strings.ContainsAny(session, "\r\n"):
		return none, fmt.Errorf("%s must hold one line, user:password or user:token", path)
	}
	return value.Secret(session), nil
}

// LoadServer is LoadSettings without the credentials.
func LoadServer(getenv func(string) string, dirs ...string) (settings Settings, err error) {
	settings = Settings{Endpoint: strings.TrimSpace(getenv("ONE_XMLRPC")), Cloud: getenv("ONEPLAN_CLOUD")}
	if settings.Endpoint == "" {
		settings.Endpoint, _, err = firstFile(pathsIn(dirs, "one_endpoint"))
		if err != nil {
			return settings, err
		}
	}
	settings.Endpoint = cmp.Or(settings.Endpoint, defaultEndpoint)
	if err := settings.AddZones(zonePairs(getenv("ONEPLAN_ZONES"))...); err != nil {
		return settings, fmt.Errorf("ONEPLAN_ZONES: %w", err)
	}
	if text := getenv("ONE_XMLRPC_TIMEOUT"); text != "" {
		seconds, err := strconv.ParseInt(strings.TrimSpace(text), 10, 32)
		if err != nil || seconds <= 0 {
			return settings, fmt.Errorf("ONE_XMLRPC_TIMEOUT is %q: it must be a whole number of seconds, such as 30",
				text)
		}
		settings.Timeout = time.Duration(seconds) * time.Second
	}
	settings.SecretKeys = secret.ParseKeys(getenv(secret.KeysVariable))
	if text := getenv("ONEPLAN_BOOT_DELAY"); text != "" {
		delay, err := time.ParseDuration(strings.TrimSpace(text))
		if err != nil || delay < 0 {
			return settings, fmt.Errorf("ONEPLAN_BOOT_DELAY is %q: it must be a time with its unit, such as 90s", text)
		}
		settings.BootDelay = &delay
	}
	if name := strings.TrimSpace(getenv(core.TimeZoneVariable)); name != "" {
		settings.TimeZone, err = time.LoadLocation(name)
		if err != nil {
			return settings, fmt.Errorf("%s is %q: it must be a name such as Europe/Madrid or UTC",
				core.TimeZoneVariable, name)
		}
	}
	if dir := getenv("ONE_CERT_DIR"); dir != "" {
		settings.Roots, err = loadRoots(dir)
		if err != nil {
			return settings, fmt.Errorf("ONE_CERT_DIR: %w", err)
		}
	}
	return settings, nil
}

// firstFile gives the trimmed text and the path of the first file that exists, if any does.
func firstFile(paths []string) (text, path string, err error) {
	for _, path := range paths {
		if _, err := os.Stat(path); err != nil {
			continue
		}
		data, err := os.ReadFile(path)
		return strings.TrimSpace(textfile.Decode(data)), path, err
	}
	return "", "", nil
}

func loadRoots(dir string) (*x509.CertPool, error) {
	roots, err := x509.SystemCertPool()
	entries, noDir := os.ReadDir(dir)
	err = cmp.Or(noDir, err)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		pem, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil && !entry.IsDir() && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		roots.AppendCertsFromPEM(pem)
	}
	return roots, nil
}

// shownEndpoint checks an endpoint and gives it without any credentials that it holds.
func shownEndpoint(endpoint string) (string, error) {
	parsed, err := url.Parse(endpoint)
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return "", errors.New("the endpoint is not an http or https address: set ONE_XMLRPC to one such as " +
			defaultEndpoint)
	}
	parsed.User = nil
	parsed.RawQuery = ""
	return parsed.String(), nil
}
