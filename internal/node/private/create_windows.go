package private

import (
	"io/fs"
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Create opens a new file for writing.
func Create(path string) (file *os.File, err error) {
	err = forOwner("open", path, func(name *uint16, access *windows.SecurityAttributes) error {
		handle, err := windows.CreateFile(name, windows.GENERIC_WRITE, windows.FILE_SHARE_READ, access, windows.CREATE_NEW, windows.FILE_ATTRIBUTE_NORMAL, 0)
		if err == nil {
			file = os.NewFile(uintptr(handle), path)
		}
		return err
	})
	return file, err
}

// Mkdir makes a new directory, whose contents will be as private as it is.
func Mkdir(path string) error { return forOwner("mkdir", path, windows.CreateDirectory) }

func forOwner(operation, path string, create func(name *uint16, access *windows.SecurityAttributes) error) error {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return err
	}
	// P: inherit nothing. A…FA: allow the user everything. OICI: hand that down to files and directories.
	descriptor, err := windows.SecurityDescriptorFromString("D:P(A;OICI;FA;;;" + user.User.Sid.String() + ")")
	if err != nil {
		return err
	}
	name, err := windows.UTF16PtrFromString(path)
	if err == nil {
		access := &windows.SecurityAttributes{SecurityDescriptor: descriptor}
		access.Length = uint32(unsafe.Sizeof(*access))
		err = create(name, access)
	}
	if err != nil {
		return &fs.PathError{Op: operation, Path: path, Err: err}
	}
	return nil
}
