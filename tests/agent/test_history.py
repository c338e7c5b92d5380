from exectax.agent.history import MAX_GISTS_CHARS, History


def told_after(*pages):
    history = History()
    for page in [*pages, "Page: /last"]:
        history.add([{"role": "user", "content": "Done."}], page)
    return [message["content"] for message in history.messages()]


def long_page(number, *lines):
    return "\n".join([f"Page: /{number}", *(f"Row {number}.{row}".ljust(38, ".") for row in range(90)), *lines])


def test_a_fact_that_two_pages_share_is_kept_for_both():
    told = told_after("Page: /orders/1\nDelivery: Express", "Page: /orders/2\nDelivery: Express")

    assert told[1] == "Done.\nThe page showed: Page: /orders/2 | Delivery: Express"


def test_a_page_seen_again_keeps_what_changed_even_if_it_changed_back():
    told = told_after(*(f'Page: /form\n# Form\n[e1] textbox "Size" = "{size}"' for size in "SMS"))

    assert told[2] == 'Done.\nThe page showed: Page: /form | [e1] textbox "Size" = "S"'


def test_the_foot_of_the_page_just_left_is_kept():
    assert "Total: $42" in told_after(long_page(1), long_page(2), long_page(3, "Total: $42"))[2]


def test_the_oldest_pages_are_forgotten_but_not_what_a_later_visit_showed():
    order = "Page: /orders/1\nPostcode: 92577"

    told = told_after(order, long_page(1), long_page(2), order, long_page(3))

    assert told[:3] == ["Done."] * 3
    assert "Postcode: 92577" in told[3]
    assert len("".join(told)) < MAX_GISTS_CHARS


def test_earlier_messages_stay_as_they_were_so_that_a_prompt_cache_holds():
    pages = ["Page: /a\nOne", "Page: /b\nTwo", "Page: /a\nOne\nThree"]

    assert told_after(*pages)[:2] == told_after(*pages[:2])[:2]
