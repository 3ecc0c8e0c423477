package staff

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/hookledger/hookledger/internal/audit"
	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/fault"
)

// AddUser makes an account with a password.
func (s *Service) AddUser(ctx context.Context, by audit.Actor, email string, role Role, password string) (User, error) {
	hash, err := s.hashNewPassword(ctx, password)
	if err != nil {
		return User{}, err
	}
	var row db.HookledgerUser
	err = s.changeUsers(ctx, func(tx pgx.Tx, _ *db.Queries) error {
		row, err = insertUser(ctx, tx, by, email, role, hash)
		return err
	})
	return userFrom(row), err
}

// Invite makes an account without a password, and returns the link at which its owner chooses one.
func (s *Service) Invite(ctx context.Context, by audit.Actor, email string, role Role) (Link, error) {
	var link Link
	err := s.changeUsers(ctx, func(tx pgx.Tx, q *db.Queries) error {
		row, err := insertUser(ctx, tx, by, email, role, nil)
		if err != nil {
			return err
		}
		link, err = insertLink(ctx, q, ForPassword, &row.ID)
		return err
	})
	return link, err
}

func insertUser(ctx context.Context, tx pgx.Tx, by audit.Actor, email string, role Role, hash *string) (row db.HookledgerUser, err error) {
	if email, err = cleanEmail(email); err != nil {
		return row, err
	}
	if role, err = ParseRole(string(role)); err != nil {
		return row, err
	}
	q := db.New(tx)
	row, err = q.InsertUser(ctx, db.InsertUserParams{Email: email, Role: string(role), PasswordHash: hash})
	if errors.Is(err, pgx.ErrNoRows) {
		return row, fault.Conflict("%s already has an account", email)
	}
	if err != nil {
		return row, fmt.Errorf("add a user: %w", err)
	}
	// A set-up link makes an admin, so none may outlive the first account, however that came to be.
	if err := q.DeleteSetupLinks(ctx); err != nil {
		return row, fmt.Errorf("withdraw set-up links: %w", err)
	}
	return row, audit.Record(ctx, tx, audit.Entry{Actor: by, Action: "user.add", Target: email, Detail: "as " + string(role)})
}
