"""Runs in Letta's own environment: makes its tables, and serves on the socket that is its standard input."""

import asyncio
import socket

import nltk
import uvicorn
from letta.orm import Base
from letta.server.db import engine
from sqlalchemy import text

nltk.download = lambda *_, **__: True  # its one download at start-up, which only the splitting of files needs


async def main():
    async with engine.begin() as connection:
        await connection.execute(text("CREATE EXTENSION IF NOT EXISTS vector"))
        await connection.run_sync(Base.metadata.create_all)
        # Letta's migrations add this default, and are not in its package.
        await connection.execute(text("CREATE SEQUENCE message_numbers"))
        await connection.execute(text("ALTER TABLE messages ALTER sequence_id SET DEFAULT nextval('message_numbers')"))
    config = uvicorn.Config("letta.server.rest_api.app:app", log_level="warning")
    await uvicorn.Server(config).serve([socket.socket(fileno=0)])


asyncio.run(main())
