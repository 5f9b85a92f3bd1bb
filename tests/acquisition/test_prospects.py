from datetime import date

import numpy as np
import pandas as pd
import pytest

from clv_assets.acquisition.funnel import funnel_table
from clv_assets.acquisition.prospect_model import ProspectModel
from clv_assets.acquisition.reading import read_prospects
from clv_assets.acquisition.scoring import score_prospects
from clv_assets.core.errors import InputError
from clv_assets.core.settings.prospects import STAGES, Prospects
from clv_assets.core.sql import Query

FEATURES = {"conversion_features": ["source", "visits", "offer"], "value_features": ["source", "visits"]}


@pytest.fixture(scope="module")
def people():
    rng = np.random.default_rng(0)
    visits, offer, keenness = rng.normal(size=(3, 600))
    converted = visits + offer + keenness > 0
    return pd.DataFrame(
        {
            "prospect_id": [f"p{number}" for number in range(600)],
            "source": rng.choice(["ad", "mail", "<b>"], 600),
            "visits": visits.round(3),
            "offer": offer.round(3),
            "converted": np.where(converted, "yes", "no"),
            "spent": np.where(converted, 50 + 10 * visits + 5 * keenness, 0).round(2),
            "stayed": np.where(converted, np.where(visits + keenness > 0.5, "yes", "no"), ""),
        }
    )


@pytest.fixture
def read(tmp_path):
    def read(rows, **settings):
        rows.to_csv(path := tmp_path / "leads.csv", index=False)
        source = Prospects(path=str(path), **settings)
        return read_prospects(source, date(2024, 1, 1), None)[1], source

    return read


def test_prospects_are_ranked_by_chance_times_corrected_value_in_any_row_order(read, people):
    first, second = (score_prospects(*read(it, value="spent", **FEATURES)) for it in (people, people[::-1]))
    scores = first["prospect_scores"].reset_index(drop=True)
    assert (scores["p_convert"] * scores["value_if_converted"]).is_monotonic_decreasing
    # The zeros of those who did not convert are no values.
    assert scores.loc[scores["converted"], "value_if_converted"].mean() == pytest.approx(
        people["spent"][people["spent"] > 0].mean()
    )
    pd.testing.assert_frame_equal(scores, second["prospect_scores"].reset_index(drop=True))
    pd.testing.assert_frame_equal(first["acquisition_summary"], second["acquisition_summary"])


def test_a_yes_or_no_outcome_is_forecast_as_a_chance_by_the_saved_model_too(read, people, tmp_path):
    rows, settings = read(people, value="stayed", **FEATURES)
    outputs = score_prospects(rows, settings)
    outputs["acquisition_value"].model.save(tmp_path / "model")
    chances = ProspectModel.load(tmp_path / "model").predict(people)["value_if_converted"]
    assert chances.between(0, 1).all()
    assert chances.tolist() == pytest.approx(outputs["prospect_scores"]["value_if_converted"].sort_index().tolist())


def test_open_prospects_are_scored_but_not_learnt_from(read, people):
    still_open = people.head(100).assign(prospect_id=lambda it: "open " + it["prospect_id"], converted="")
    alone, beside = (score_prospects(*read(it, **FEATURES)) for it in (people, pd.concat([people, still_open])))
    assert len(beside["prospect_scores"]) == 700
    pd.testing.assert_frame_equal(*(it["acquisition_logistic"].parameters for it in (alone, beside)))


def test_by_default_only_where_a_prospect_came_from_is_used(read, people):
    # A country that is filled in at checkout tells who converted, as visits and stayed may.
    leads = people.assign(country=np.where(people["converted"] == "yes", np.resize(["FR", "DE"], 600), ""))
    outputs = score_prospects(*read(leads, value="spent"))
    assert {name.split(" = ")[0] for name in outputs["acquisition_logistic"].parameters.index} == {
        "intercept",
        "source",
    }
    assert "ranked without their value" in outputs["notes"].query("level == 'warning'")["note"].item()
    assert "where they came from: source." in outputs["notes"]["note"].iloc[0]
    unscored = score_prospects(*read(leads.drop(columns="source")))
    assert list(unscored) == ["notes"]
    assert "conversion_features" in unscored["notes"]["note"].item()


def test_the_run_warns_when_no_variable_drives_conversion_alone(read, people):
    notes = score_prospects(*read(people, value="spent", conversion_features=["visits"], value_features=["visits"]))[
        "notes"
    ]
    assert notes.query("level == 'warning'")["note"].str.contains("drives conversion alone").any()


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        ({}, {"conversion_features": ["vistis"]}, '"vistis".*nearest is "visits"'),
        ({"stage": "won"}, {}, 'row 2: the stage "won" is not one of'),
        ({"prospect_id": "same"}, {}, 'row 3: the prospect_id "same" is there twice'),
        ({"converted": "yes"}, FEATURES, "some who did not"),
        ({}, {"value": "source"}, "must be a number, or yes or no"),
        ({}, {"conversion_features": ["stayed"]}, 'give "converted" away'),
    ],
)
def test_faults_say_what_and_where(read, people, change, settings, message):
    with pytest.raises(InputError, match=message):
        score_prospects(*read(people.assign(**change), **settings))


def test_the_funnel_goes_on_into_repeat_purchase_and_advocacy(read):
    leads = {
        "stage": ["Awareness"] * 2 + ["intent"] * 4 + ["purchase"] * 4,
        "customer_id": [""] * 6 + ["007", "7", "8", "9"],
        "referred_by": ["007", "007", "nobody"] + [""] * 7,
    }
    customers = pd.DataFrame({"customer_id": ["007", "7", "8", "stranger"], "came_back": [False, True, True, True]})
    table = funnel_table(read(pd.DataFrame(leads))[0], STAGES, Query("FROM it", it=customers)).set_index("stage")
    assert table["people"].tolist() == [10, 8, 8, 8, 4, 4, 2, 1]
    assert table.loc[["interest", "evaluation", "repeat purchase", "advocacy"], "drop_off"].tolist() == pytest.approx(
        [0.2, 0.5, 0.5, 0.75]
    )
