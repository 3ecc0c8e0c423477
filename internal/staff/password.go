package staff

import (
	"context"
	"fmt"
	"unicode/utf8"

	"github.com/alexedwards/argon2id"

	"github.com/hookledger/hookledger/internal/fault"
)

// MinPassword is the fewest characters that a password may have.
const MinPassword = 12

const (
	maxPasswordBytes = 1024
	// Each hash takes 19 MiB and a core. Without a bound, a crowd at the sign-in page would starve the receiver.
	hashesAtOnce = 2
)

// hashCost is fixed, unlike the library's default, whose parallelism follows the machine's cores.
func hashCost() *argon2id.Params {
	return &argon2id.Params{Memory: 19 * 1024, Iterations: 2, Parallelism: 1, SaltLength: 16, KeyLength: 32}
}

// hashNewPassword checks a password that is being chosen, and hashes it.
func (s *Service) hashNewPassword(ctx context.Context, password string) (*string, error) {
	if utf8.RuneCountInString(password) < MinPassword {
		return nil, fault.Invalid("the password needs at least %d characters", MinPassword)
	}
	if len(password) > maxPasswordBytes {
		return nil, fault.Invalid("the password is longer than %d bytes", maxPasswordBytes)
	}
	var hash string
	err := s.inHashingSlot(ctx, func() (err error) {
		hash, err = argon2id.CreateHash(password, hashCost())
		return err
	})
	return &hash, err
}

// passwordMatches does the same work when there is no hash, so that the time taken does not tell who has an account.
func (s *Service) passwordMatches(ctx context.Context, password string, hash *string) (matches bool, err error) {
	err = s.inHashingSlot(ctx, func() (err error) {
		if hash == nil {
			_, err = argon2id.CreateHash(password, hashCost())
			return err
		}
		matches, err = argon2id.ComparePasswordAndHash(password, *hash)
		return err
	})
	return matches, err
}

func (s *Service) inHashingSlot(ctx context.Context, hash func() error) error {
	select {
	case s.hashing <- struct{}{}:
		defer func() { <-s.hashing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if err := hash(); err != nil {
		return fmt.Errorf("hash a password: %w", err)
	}
	return nil
}
