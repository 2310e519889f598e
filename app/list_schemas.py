"""The lists, for OpenAPI only. A test holds their fields against the database's."""

from pydantic import AwareDatetime, BaseModel, Field


class Recommendation(BaseModel):
    rank: int
    item_id: str
    title: str | None
    score: float
    source: str = Field(description="The model that gave this row")
    reason: str
    because_item_id: str | None
    promoted: bool = Field(description="Whether an operator's rule has pinned or boosted it")


class Tile(Recommendation):
    series_id: str | None
    position: float | None = Field(description="Where to resume, in seconds")
    channel_id: str | None
    starts_at: AwareDatetime | None
    ends_at: AwareDatetime | None


class RecommendationList(BaseModel):
    request_id: str
    items: list[Recommendation]


class TileList(BaseModel):
    request_id: str
    items: list[Tile]


class Row(BaseModel):
    row_name: str
    title: str
    items: list[Tile]


class Home(BaseModel):
    request_id: str
    rows: list[Row]
