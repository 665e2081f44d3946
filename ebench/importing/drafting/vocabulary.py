"""Made-up words for drafted fills."""


def _list(text: str) -> list[str]:
    return text.split(", ")


WORDS = {
    "adjective": _list(
        "Amber, Autumn, Bold, Bright, Broken, Calm, Coastal, Copper, Crimson, Distant, Early, Electric, "
        "Emerald, Faded, Frozen, Gentle, Golden, Hidden, Hollow, Iron, Ivory, Late, Lone, Lucky, Midnight, "
        "Misty, Northern, Open, Painted, Quiet, Rapid, Restless, Rustic, Scarlet, Silent, Silver, Summer, "
        "Velvet, Wild, Winter"
    ),
    "thing": _list(
        "Anchor, Arrow, Beacon, Bridge, Canyon, Cedar, Comet, Compass, Crown, Echo, Ember, Falcon, Feather, "
        "Forest, Garden, Harbor, Horizon, Island, Journey, Lantern, Maple, Meadow, Mirror, Orchard, Pebble, "
        "Prairie, Rain, Ridge, River, Road, Shadow, Signal, Sparrow, Stone, Summit, Thunder, Tide, Tower, "
        "Valley, Willow"
    ),
    "finish": _list(
        "Black, White, Blue, Green, Grey, Compact, Large, Small, Classic, Vintage, Deluxe, Basic, Travel, Outdoor"
    ),
    "good": _list(
        "Backpack, Blanket, Bottle, Candle, Chair, Clock, Desk, Headphones, Jacket, Kettle, Keyboard, Lamp, "
        "Mug, Notebook, Pan, Pillow, Rug, Scarf, Shelf, Speaker, Teapot, Tent, Towel, Umbrella, Vase, Wallet"
    ),
    "chore": _list(
        "Review, Fix, Update, Test, Document, Redesign, Migrate, Audit, Simplify, Translate, Restore, Plan"
    ),
    "quality": _list("mobile, monthly, shared, legacy, new, internal, public, regional, weekly, partner"),
    "topic": _list(
        "checkout, dashboard, invoice, login page, newsletter, report, search, calendar, export, backup, "
        "contract, price list, survey, handbook, budget, catalog, schedule, signup form"
    ),
    "interest": _list(
        "Architecture, Astronomy, Baking, Books, Camping, Chess, Climate, Coffee, Cooking, Cycling, Design, "
        "Economics, Education, Electronics, Film, Finance, Fitness, Games, Gardening, Health, Hiking, History, "
        "Jazz, Languages, Marketing, Music, Nature, Painting, Parenting, Photography, Programming, Running, "
        "Sailing, Science, Security, Startups, Theater, Travel, Woodworking, Writing"
    ),
    "digest": _list("Weekly, Digest, News, Picks, Ideas, Highlights, Updates, Roundup, Notes, Essentials"),
    "angle": _list(
        "A Short Guide to, Getting Started with, What's New in, Ten Lessons from, The Future of, Notes on, "
        "Common Mistakes in, A Year of, The Case for, Questions About, A New Look at, Making Time for"
    ),
    "area": _list(
        "Website, Billing, Mobile App, Payroll, Warehouse, Intranet, Support, Brand, Office, Analytics, "
        "Onboarding, Storefront, Network, Hiring, Training, Helpdesk, Catalog, Fleet, Payments, Security"
    ),
    "effort": _list(
        "Redesign, Rollout, Upgrade, Migration, Audit, Launch, Pilot, Renewal, Expansion, Cleanup"
    ),
    "side": _list("North, South, East, West, Upper, Lower, Main, Front, Back, Garden, Corner, Central"),
    "space": _list("Room, Hall, Studio, Office, Workshop, Lab, Loft, Storeroom, Garage, Annex, Lounge, Shed"),
    "flavor": _list("Spicy, Roasted, Creamy, Grilled, Smoky, Lemon, Garlic, Herbed, Quick, Baked"),
    "food": _list("Chicken, Tomato, Mushroom, Salmon, Lentil, Pumpkin, Beef, Tofu, Spinach, Shrimp"),
    "dish": _list("Soup, Salad, Curry, Pasta, Stew, Pie, Tacos, Risotto"),
    "letter": list("ABCDEFGHJKLMNPRSTUVWXYZ"),
}

# By the last word of a column's name or of a lookup table's noun.
KINDS = {
    "status|state|stage|phase": _list("new, active, pending, on hold, completed, cancelled"),
    "priority|severity": _list("low, normal, high, urgent"),
    "level|tier|plan|grade|class|segment": _list("basic, standard, plus, premium, enterprise"),
    "role": _list("viewer, member, editor, manager, admin"),
    "visibility": _list("public, private, team"),
    "currency": _list("USD, EUR, GBP, JPY, CAD, AUD"),
    "language|locale": _list("English, French, German, Spanish, Japanese, Italian, Korean, Hindi"),
    "colou?r": _list("red, blue, green, yellow, black, white, purple"),
    "size": _list("XS, S, M, L, XL"),
    "gender|sex": _list("F, M, X"),
    "method": _list("card, transfer, cash, voucher, cheque"),
    "channel|source|medium": _list("web, mobile, email, phone, store"),
    "unit|uom": _list("each, box, pack, kg, litre"),
    "genre": _list("Rock, Jazz, Pop, Blues, Folk, Classical, Reggae, Soul, Metal, Latin, Country, Ambient"),
    "department|team|group|division": _list(
        "Sales, Finance, Marketing, Research, Support, Legal, Operations, Design, Engineering, Purchasing"
    ),
    "region|zone": _list("North, South, East, West, Central, Overseas"),
    "category": _list(
        "Home, Travel, Sports, Music, Science, Food, Health, Family, Office, Garden, Fashion, Technology"
    ),
    "tag|label": _list(
        "urgent, featured, seasonal, archive, draft, popular, internal, review, idea, blocked, local, classic"
    ),
    "type|kind|format|mode": _list("standard, express, special, trial, internal, custom"),
    "job|position|occupation": _list("Analyst, Engineer, Manager, Assistant, Director, Designer, Clerk"),
}
