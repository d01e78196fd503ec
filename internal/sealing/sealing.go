// Package sealing encrypts what a server has to keep for later, with a key in a file of its own.
package sealing

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"filippo.io/age"

	"oneplan/internal/textfile"
)

// Key seals and opens. Its public half is never given out, so what it opens was also sealed by it.
type Key struct{ identity *age.X25519Identity }

// New makes a key that lives in memory only.
func New() (*Key, error) {
	identity, err := age.GenerateX25519Identity()
	return &Key{identity}, err
}

// Load reads the key in a file. If there is no file, it makes one that only its owner can read.
func Load(path string) (*Key, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err := create(path); err != nil {
			return nil, fmt.Errorf("the key cannot be made: %w", err)
		}
		data, err = os.ReadFile(path)
	}
	if err != nil {
		return nil, err
	}
	// The error could quote the key.
	identities, _ := age.ParseIdentities(strings.NewReader(strings.TrimSpace(textfile.Decode(data))))
	for _, identity := range identities {
		if usable, isUsable := identity.(*age.X25519Identity); isUsable {
			return &Key{usable}, nil
		}
	}
	return nil, fmt.Errorf("%s holds no key; it must have a line that starts with AGE-SECRET-KEY-1", path)
}

// create gives the file its name only once it is whole, and leaves one that another process has made meanwhile.
func create(path string) error {
	key, err := New()
	if err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".key-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, err = fmt.Fprintln(file, key.identity)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Link(file.Name(), path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// Seal gives a value's JSON encrypted, as a text that is fit for a header.
func (k *Key) Seal(value any) (string, error) {
	var sealed bytes.Buffer
	plain, err := age.Encrypt(&sealed, k.identity.Recipient())
	if err != nil {
		return "", err
	}
	err = errors.Join(json.NewEncoder(plain).Encode(value), plain.Close())
	return base64.RawURLEncoding.EncodeToString(sealed.Bytes()), err
}

// Open is the reverse of Seal.
func (k *Key) Open(sealed string, into any) error {
	plain, err := age.Decrypt(base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(sealed)), k.identity)
	if err != nil {
		return err
	}
	return json.NewDecoder(plain).Decode(into)
}
