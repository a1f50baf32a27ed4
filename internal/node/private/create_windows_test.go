package private

import (
	"testing"

	"golang.org/x/sys/windows"
)

func checkPrivate(t *testing.T, path string) {
	t.Helper()
	descriptor, err := windows.GetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
	if err != nil {
		t.Fatal(err)
	}
	if list, _, err := descriptor.DACL(); err != nil || list.AceCount != 1 {
		t.Errorf("%s has the access list %v (%v)", path, descriptor, err)
	}
}
