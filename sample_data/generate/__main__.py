"""Write both samples afresh, beside their scheme files."""

from pathlib import Path

from kinegraph.sample_data.generate import daily, street


def main() -> None:
    samples = Path(__file__).parent.parent
    daily.write_sample(samples / "daily_actions")
    street.write_sample(samples / "street")


if __name__ == "__main__":
    main()
