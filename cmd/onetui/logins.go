package main

import (
	"cmp"
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"time"

	"oneplan/api"
	"oneplan/cmd/shared/setup"
	"oneplan/internal/privatefile"
)

// loginFile is the path of the file with the tokens that one server has issued, the newest first.
type loginFile string

type keptLogin struct {
	User string `json:"user"`
	api.Login
}

func loginFileFor(places setup.Places, server string) loginFile {
	return loginFile(filepath.Join(places.State, "logins", url.QueryEscape(server)+".json"))
}

// read gives the logins that still hold. A file that is missing or damaged has none, and the user signs in again.
func (f loginFile) read() (logins []keptLogin) {
	data, _ := os.ReadFile(string(f))
	_ = json.Unmarshal(data, &logins)
	return slices.DeleteFunc(logins, func(login keptLogin) bool { return time.Now().After(login.Expires) })
}

// find gives the login of a user or, for no name, the newest.
func (f loginFile) find(user string) (_ keptLogin, isKept bool) {
	for _, login := range f.read() {
		if user == "" || login.User == user {
			return login, true
		}
	}
	return keptLogin{}, false
}

// put replaces the login of its user. One without a token only removes that.
func (f loginFile) put(login keptLogin) error {
	others := slices.DeleteFunc(f.read(), func(other keptLogin) bool { return other.User == login.User })
	data, err := json.Marshal(append([]keptLogin{login}, others...))
	if err := cmp.Or(err, os.MkdirAll(filepath.Dir(string(f)), 0o700)); err != nil {
		return err
	}
	return privatefile.Write(string(f), data)
}
