"""`Custom::User` and `Custom::SeedRows`."""

import json
from contextlib import suppress
from decimal import Decimal

import boto3

from .custom_resource import Attributes, Event, answer, is_delete


def handler(event: Event, _context: object) -> None:
    properties = event["ResourceProperties"]
    if event["ResourceType"] == "Custom::User":
        action = _delete_user if is_delete(event) else _create_user
        answer(event, f"{properties['UserPoolId']}/{properties['Username']}", lambda: action(properties))
    else:
        # Rows belong to their table from the moment they are written, so a delete leaves them.
        answer(event, event["LogicalResourceId"], lambda: None if is_delete(event) else _seed(properties))


def _create_user(properties: Attributes) -> Attributes:
    cognito = boto3.client("cognito-idp")
    user = {"UserPoolId": properties["UserPoolId"], "Username": properties["Username"]}
    password = boto3.client("secretsmanager").get_secret_value(SecretId=properties["PasswordArn"])
    with suppress(cognito.exceptions.UsernameExistsException):
        cognito.admin_create_user(**user, MessageAction="SUPPRESS")
    cognito.admin_set_user_password(**user, Password=password["SecretString"], Permanent=True)
    attributes = cognito.admin_get_user(**user)["UserAttributes"]
    return {"Subject": next(attribute["Value"] for attribute in attributes if attribute["Name"] == "sub")}


def _delete_user(properties: Attributes) -> None:
    cognito = boto3.client("cognito-idp")
    with suppress(cognito.exceptions.UserNotFoundException, cognito.exceptions.ResourceNotFoundException):
        cognito.admin_delete_user(UserPoolId=properties["UserPoolId"], Username=properties["Username"])


def _seed(properties: Attributes) -> None:
    table = boto3.resource("dynamodb").Table(properties["TableName"])
    for row in json.loads(properties["Rows"], parse_float=Decimal):
        with suppress(table.meta.client.exceptions.ConditionalCheckFailedException):
            table.put_item(
                Item=row | {properties["OwnerAttribute"]: properties["Subject"]},
                ConditionExpression="attribute_not_exists(#key)",
                ExpressionAttributeNames={"#key": properties["PartitionKey"]},
            )
