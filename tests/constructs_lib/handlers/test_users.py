import json
import uuid

import jwt
import pytest

from constructs_lib.handlers.users import handler

PASSWORD = "Correct-horse-1"


@pytest.fixture
def user(aws):
    pool = aws.client("cognito-idp").create_user_pool(PoolName="users")["UserPool"]["Id"]
    secret = aws.client("secretsmanager").create_secret(Name=uuid.uuid4().hex, SecretString=PASSWORD)
    return {"UserPoolId": pool, "Username": "gold", "PasswordArn": secret["ARN"]}


@pytest.fixture
def table(aws):
    name = uuid.uuid4().hex
    aws.client("dynamodb").create_table(
        TableName=name,
        BillingMode="PAY_PER_REQUEST",
        KeySchema=[{"AttributeName": "userId", "KeyType": "HASH"}, {"AttributeName": "orderId", "KeyType": "RANGE"}],
        AttributeDefinitions=[{"AttributeName": key, "AttributeType": "S"} for key in ("userId", "orderId")],
    )
    return name


def test_the_user_can_sign_in_at_once_and_keeps_their_subject_on_update(aws, cloudformation, user):
    created = cloudformation(handler, "Create", "Custom::User", **user)
    updated = cloudformation(handler, "Update", "Custom::User", **user)

    cognito, pool = aws.client("cognito-idp"), user["UserPoolId"]
    client = cognito.create_user_pool_client(
        UserPoolId=pool, ClientName="cli", ExplicitAuthFlows=["ALLOW_ADMIN_USER_PASSWORD_AUTH"]
    )
    signed_in = cognito.admin_initiate_auth(
        UserPoolId=pool,
        ClientId=client["UserPoolClient"]["ClientId"],
        AuthFlow="ADMIN_USER_PASSWORD_AUTH",
        AuthParameters={"USERNAME": "gold", "PASSWORD": PASSWORD},
    )
    claims = jwt.decode(signed_in["AuthenticationResult"]["AccessToken"], options={"verify_signature": False})
    assert created["Data"] == {"Subject": claims["sub"]}
    assert updated == created
    assert PASSWORD not in json.dumps(created)


def test_deleting_removes_the_user_and_may_be_repeated(aws, cloudformation, user):
    cloudformation(handler, "Create", "Custom::User", **user)

    assert [cloudformation(handler, "Delete", "Custom::User", **user)["Status"] for _ in "12"] == ["SUCCESS"] * 2
    assert aws.client("cognito-idp").list_users(UserPoolId=user["UserPoolId"])["Users"] == []


def test_seeding_adds_new_rows_and_never_changes_or_removes_one(aws, cloudformation, table):
    def seed(request_type, *rows):
        settings = {"TableName": table, "PartitionKey": "userId", "OwnerAttribute": "userId", "Subject": "sub-1"}
        reply = cloudformation(handler, request_type, "Custom::SeedRows", Rows=json.dumps(rows), **settings)
        assert reply["Status"] == "SUCCESS"

    seed("Create", {"orderId": "1", "total": 139.99})
    seed("Update", {"orderId": "1", "total": 0}, {"orderId": "2", "userId": "someone else"})
    seed("Delete", {"orderId": "3"})

    assert aws.client("dynamodb").scan(TableName=table)["Items"] == [
        {"userId": {"S": "sub-1"}, "orderId": {"S": "1"}, "total": {"N": "139.99"}},
        {"userId": {"S": "sub-1"}, "orderId": {"S": "2"}},
    ]
