package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"math"
	"time"

	"google.golang.org/grpc/status"

	"github.com/concord/concord/coordinator"
	"github.com/concord/concord/coordinator/replica"
	"github.com/concord/concord/coordinator/state"
	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/node/failure"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

type adminService struct {
	concordv1.UnimplementedAdminServiceServer
	*node
}

func (s adminService) ListMembers(ctx context.Context, _ *concordv1.ListMembersRequest) (*concordv1.ListMembersResponse, error) {
	log := s.coordinator.Replica()
	response := &concordv1.ListMembersResponse{Leader: log.Self().Address, Build: s.build}
	err := callOf(ctx).Read(ctx, func(v coordinator.View) error {
		response.Workers = v.Scheduler().Workers()
		return nil
	})
	for _, m := range log.Members() {
		response.Members = append(response.Members, &concordv1.Member{Id: m.ID, Address: m.Address, Reachable: log.Reachable(m), Joining: !log.Votes(m)})
	}
	return response, err
}

func (s adminService) AddMember(ctx context.Context, request *concordv1.AddMemberRequest) (*concordv1.AddMemberResponse, error) {
	if err := checkAddress(request.GetAddress(), s.config.TLS); err != nil {
		return nil, err
	}
	s.config.Logger.Info("adding a member", "address", request.GetAddress())
	for log := s.coordinator.Replica(); ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		peer, err := s.describe(ctx, request.GetAddress())
		if err != nil && ctx.Err() == nil {
			return nil, failure.WrongState.Errorf("start the coordinator at %s first: %s", request.GetAddress(), status.Convert(err).Message())
		}
		member := replica.Member{ID: peer.GetId(), Address: peer.GetAddress()}
		if err == nil {
			err = s.addMember(ctx, peer)
		}
		if err != nil || log.Votes(member) {
			return &concordv1.AddMemberResponse{}, err
		}
	}
	return nil, ctx.Err()
}

func (s adminService) RemoveMember(_ context.Context, request *concordv1.RemoveMemberRequest) (*concordv1.RemoveMemberResponse, error) {
	s.config.Logger.Info("removing a member", "address", request.GetAddress())
	return &concordv1.RemoveMemberResponse{}, s.coordinator.Replica().Remove(request.GetAddress())
}

func presentToken(_ coordinator.View, record *nodev1.Record) *concordv1.Token {
	return &concordv1.Token{Id: record.GetId(), Name: record.GetDisplayName(), Role: record.GetToken().GetRole(), CreateTime: record.GetCreateTime()}
}

func (adminService) CreateToken(ctx context.Context, request *concordv1.CreateTokenRequest) (*concordv1.CreateTokenResponse, error) {
	name, role := request.GetName(), cmp.Or(request.GetRole(), roleClient)
	switch {
	case role != roleAdmin && role != roleClient && role != roleWorker:
		return nil, fault.Invalidf("the role %q is none of admin, client and worker", role)
	case name == "":
		return nil, fault.Invalidf("a token needs the name of its holder")
	case name == administrator.name && role != roleAdmin:
		return nil, fault.Invalidf("the name %q owns what the admin token makes, and is for admins only", name)
	}
	if err := checkText("the name", name, maxDisplayName); err != nil {
		return nil, err
	}
	secret := rand.Text()
	hash := hashToken(secret)
	record := &nodev1.Record{Id: tokenID(hash), DisplayName: name, Body: &nodev1.Record_Token{Token: &nodev1.TokenRecord{Role: role, Hash: []byte(hash)}}}
	token, err := commit(ctx, &nodev1.Command{Change: &nodev1.Command_Create{Create: &nodev1.Create{Record: record, MaxRecords: math.MaxInt32}}}, presentToken)
	return &concordv1.CreateTokenResponse{Token: token, Secret: secret}, err
}

func (adminService) ListTokens(ctx context.Context, request *concordv1.ListTokensRequest) (*concordv1.ListTokensResponse, error) {
	page, next, err := list(ctx, state.Token, request, presentToken)
	return &concordv1.ListTokensResponse{Tokens: page, NextPageToken: next}, err
}

func (adminService) DeleteToken(ctx context.Context, request *concordv1.DeleteTokenRequest) (*concordv1.DeleteTokenResponse, error) {
	return &concordv1.DeleteTokenResponse{}, remove(ctx, state.Token, request.GetToken(), "")
}
