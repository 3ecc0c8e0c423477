package localpg

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
)

// account is who runs the server's programs. Its zero value is the current user.
type account struct{ credential *syscall.Credential }

// chooseAccount picks an unprivileged user for root, whom PostgreSQL refuses to run as. An existing cluster stays with
// its owner, so that a command run under sudo does not take a user's database away from them.
func chooseAccount(clusterDir string) (account, error) {
	if os.Geteuid() != 0 {
		return account{}, nil
	}
	if info, err := os.Stat(clusterDir); err == nil {
		if owner, ok := info.Sys().(*syscall.Stat_t); ok && owner.Uid != 0 {
			return account{&syscall.Credential{Uid: owner.Uid, Gid: owner.Gid}}, nil
		}
	}
	for _, name := range []string{"hookledger", "postgres", "nobody"} {
		found, err := user.Lookup(name)
		if err != nil {
			continue
		}
		uid, uidErr := strconv.ParseUint(found.Uid, 10, 32)
		gid, gidErr := strconv.ParseUint(found.Gid, 10, 32)
		if uidErr == nil && gidErr == nil && uid != 0 {
			return account{&syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}, nil
		}
	}
	return account{}, errors.New("PostgreSQL cannot run as root, and there is no user named hookledger, postgres or nobody " +
		"to run it as: add one, or run Hookledger as an ordinary user")
}

func (a account) isOther() bool { return a.credential != nil }

// own hands the account a folder. Whatever is in it goes too, because a copy made by root belongs to root.
func (a account) own(dir string) error {
	if !a.isOther() {
		return nil
	}
	info, err := os.Stat(dir)
	if err != nil {
		return err
	}
	if owner, ok := info.Sys().(*syscall.Stat_t); ok && owner.Uid == a.credential.Uid {
		return nil
	}
	return walkDeepestFirst(dir, func(path string) error {
		return os.Lchown(path, int(a.credential.Uid), int(a.credential.Gid))
	})
}

// command prepares one of the server's programs. It starts in the root folder, which every account can enter, and in
// a session of its own, so that Ctrl-C reaches Hookledger alone and the database outlasts a graceful stop. It inherits
// neither Hookledger's secrets nor the PG* variables.
func (a account) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = "/"
	cmd.Env = []string{"PATH=/usr/bin:/bin", "LC_ALL=C", "TZ=UTC"}
	if libraries, ok := os.LookupEnv("LD_LIBRARY_PATH"); ok {
		cmd.Env = append(cmd.Env, "LD_LIBRARY_PATH="+libraries)
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Credential: a.credential}
	return cmd
}

// walkDeepestFirst visits a folder last, so that a walk cut short is seen to be unfinished.
func walkDeepestFirst(dir string, visit func(path string) error) error {
	var paths []string
	err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		paths = append(paths, path)
		return err
	})
	if err != nil {
		return err
	}
	for _, path := range slices.Backward(paths) {
		if err := visit(path); err != nil {
			return err
		}
	}
	return nil
}
