"""Audits and tends memories that live in other systems' stores."""

from memtend.records.reach import Reach
from memtend.tending.contract import check_source
from memtend.tending.report import Finding, Report
from memtend.tending.source import Notice, Record, RecordConflict, Rewritable, Source, SourceError
from memtend.tending.stores.graphiti import GraphitiGraph
from memtend.tending.stores.langgraph_store import LangGraphStore
from memtend.tending.stores.letta import LettaServer
from memtend.tending.stores.markdown import MarkdownFolder
from memtend.tending.stores.mcp_file import McpMemoryFile
from memtend.tending.stores.mem0_store import Mem0Store
from memtend.tending.stores.sql_table import SqlTable

__all__ = [
    "Finding",
    "GraphitiGraph",
    "LangGraphStore",
    "LettaServer",
    "MarkdownFolder",
    "McpMemoryFile",
    "Mem0Store",
    "Notice",
    "Reach",
    "Record",
    "RecordConflict",
    "Report",
    "Rewritable",
    "Source",
    "SourceError",
    "SqlTable",
    "check_source",
]
