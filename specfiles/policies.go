package specfiles

import (
	"cmp"
	"fmt"
	"path/filepath"

	"oneplan/core/policy"
	"oneplan/internal/textfile"
)

// ReadPolicies reads the .hcl files of folders. A folder may be empty. It refuses one that has policies in another
// folder within it, because those would not be asked.
func ReadPolicies(folders ...string) (files []policy.File, _ error) {
	for _, folder := range folders {
		found, err := readHCL(folder)
		all, unlisted := HCLFilesAt(folder)
		if err := cmp.Or(err, unlisted); err != nil {
			return nil, err
		}
		for _, name := range all {
			if within := filepath.Dir(name); within != filepath.Clean(folder) {
				return nil, fmt.Errorf("%s is a folder within that of the policies; move its files up", within)
			}
		}
		for _, file := range found {
			files = append(files, policy.File{Name: file.Name, Text: textfile.Decode(file.Data)})
		}
	}
	return files, nil
}
