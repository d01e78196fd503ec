package sim

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var fileVariable = regexp.MustCompile(`^\$FILE\[IMAGE_ID="?(\d+)"?\]$`)

// contextFiles turns a FILES_DS into the paths that are stored in its place. It cannot read those again.
func (s *Server) contextFiles(v *vm, text string) (string, error) {
	var paths strings.Builder
	for word := range strings.FieldsSeq(text) {
		match := fileVariable.FindStringSubmatch(word)
		if match == nil {
			return "", fmt.Errorf("Error parsing: %s. syntax error, unexpected RSTRING, expecting VARIABLE", text)
		}
		id, _ := strconv.Atoi(match[1])
		file, found := s.images.items[id]
		switch {
		case !found:
			return "", fmt.Errorf("Image with ID: %d does not exist", id)
		case !s.allows(s.users.items[v.uid], file.ownership, use):
			return "", errors.New("User not authorize to use image.")
		case file.kind != "CONTEXT":
			return "", errors.New("Only images of type CONTEXT can be used in FILE_DS attribute.")
		}
		fmt.Fprintf(&paths, "%s:'%s' ", file.source(), file.name)
	}
	return paths.String(), nil
}
